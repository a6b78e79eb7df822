fn main() -> std::process::ExitCode {
    firstbad::terminal::main_for_git()
}
