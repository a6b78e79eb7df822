use firstbad_gen_history::{flags, terminal};

fn main() -> std::process::ExitCode {
    firstbad_cli::run(&flags::SPEC, terminal::run)
}
