fn main() -> std::process::ExitCode {
    offsetbench_server::main()
}
