use firstbad_row_bisect::{flags, terminal};

fn main() -> std::process::ExitCode {
    firstbad_probe::launcher::serve().unwrap_or_else(|| {
        firstbad_cli::run(&flags::SPEC, |args| {
            terminal::run(&flags::options(args)?, &args.command_line())
        })
    })
}
