//! The offsetbench client: measures this machine, shows the verdicts, and uploads with consent.

#![cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), allow(dead_code))]

mod cli;
mod commands;
mod compare;
mod file_size_limit;
#[cfg(test)]
mod fixtures;
mod fleet;
mod remote;
mod server_url;
mod state;
mod terminal;

fn main() -> std::process::ExitCode {
    cli::main()
}
