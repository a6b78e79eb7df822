use firstbad_set_bisect::{flags, terminal};

fn main() -> std::process::ExitCode {
    firstbad_cli::run(&flags::SPEC, |request| {
        terminal::search(&flags::options(request)?, request)?.deliver(request)
    })
}
