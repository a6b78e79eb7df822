use firstbad_bisect_run::{flags, terminal};

fn main() -> std::process::ExitCode {
    firstbad_cli::run(&flags::SPEC, |request| {
        terminal::search(&flags::options(request)?, request)?.deliver(request)
    })
}
