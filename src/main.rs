fn main() -> std::process::ExitCode {
    ambit::cli::main()
}
