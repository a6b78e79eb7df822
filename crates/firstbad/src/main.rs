fn main() -> std::process::ExitCode {
    firstbad::terminal::main()
}
