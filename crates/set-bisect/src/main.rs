use firstbad_cli::Args;
use firstbad_set_bisect::{flags, terminal};

fn main() -> std::process::ExitCode {
    let tool = |args: &Args| terminal::run(&flags::options(args)?, &args.command_line());
    firstbad_probe::launcher::serve().unwrap_or_else(|| firstbad_cli::run(&flags::SPEC, tool))
}
