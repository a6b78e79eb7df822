//! The command: what was written, and the answers on one line.

use firstbad_cli::console;
use firstbad_report::{flags, run};

fn main() -> std::process::ExitCode {
    firstbad_cli::run(&flags::SPEC, |request| {
        let (paths, headline) = run(&flags::options(request)?, &console::events())?;
        let written: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        console::note(format!("Wrote {}", written.join(", ")));
        console::answer(headline);
        Ok(firstbad_verdict::Exit::Yes)
    })
}
