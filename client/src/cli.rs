//! The command line: parses it, calls a command, and turns the outcome into an exit code.

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use flate2::read::GzDecoder;

use crate::commands::{Usage, check, delete, diff, list, move_site, run, show, trial, upload};
use crate::file_size_limit;
use crate::state::State;
use crate::terminal::{print, tell};

const PACKED_NOTICES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/NOTICES.txt.gz"));
const EXAMPLES: &str = "\
Examples:
  offsetbench                              measure, then ask whether to publish
  offsetbench --no-upload --output r.json  measure, and keep the report here
  offsetbench --suite all --counters       also pipes, small copies and counters
  offsetbench check --sudo -- ./job        is this program hit, and where?
  offsetbench show                         the last run, with all its evidence
  offsetbench show r.json --format csv     every figure, for a spreadsheet
  offsetbench show hosts/*.json --group    a fleet, by CPU and libc build
  offsetbench trial libc my_loop.c         is this memcpy faster, and where not?
  offsetbench diff old.json new.json       what an update changed
  offsetbench upload r.json --server URL   publish a saved report
  offsetbench delete --all                 withdraw all that this machine published

Environment:
  OFFSETBENCH_SERVER   the server, when --server is not given
  OFFSETBENCH_TIMEOUT  seconds to wait for each answer from it [default: 20]
  XDG_STATE_HOME       reports and keys live in its folder `offsetbench`
  NO_COLOR, SSL_CERT_FILE, https_proxy, http_proxy, all_proxy, no_proxy";

/// Finds out whether `rep movsb` has a slow window on this CPU, and whether memcpy and read()
/// fall into it. Nothing is uploaded until you agree.
#[derive(Parser)]
#[command(version = env!("FULL_VERSION"), after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::RunOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Measure this machine (the default)
    Run(run::RunOptions),
    /// Find out whether a program pays for the window, where, and at what cost
    Check(check::CheckOptions),
    /// Time two ways to copy against each other, such as glibc with and without a patch
    Trial(trial::TrialOptions),
    /// Print a saved report, or a table of many
    Show(show::ShowOptions),
    /// Show which facts, verdicts and thresholds differ between runs
    Diff(diff::DiffOptions),
    /// Publish a saved report
    Upload(upload::UploadOptions),
    /// List what this machine has saved and published
    List(list::ListOptions),
    /// Withdraw a published run
    Delete(delete::DeleteOptions),
    /// Say that a site has a new address, so that this machine's key and runs follow it
    Move(move_site::MoveOptions),
    /// Print the licence notices of the libraries in this program
    #[command(alias = "licences")]
    Licenses,
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    #[command(flatten)]
    Internal(crate::commands::internal::Internal),
}

pub(crate) fn main() -> ExitCode {
    let cli = Cli::parse();
    let command = cli.command.unwrap_or(Command::Run(cli.run));
    execute(command).unwrap_or_else(|error| {
        tell(&format!("offsetbench: {error:#}"));
        ExitCode::from(if is_wrong_usage(&error) { 2 } else { 1 })
    })
}

fn is_wrong_usage(error: &anyhow::Error) -> bool {
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    if error.is::<offsetbench_measure::BadOption>() {
        return true;
    }
    error.is::<Usage>()
}

fn execute(command: Command) -> Result<ExitCode> {
    let state = State::locate();
    file_size_limit::report_as_error();
    match command {
        Command::Run(options) => return run::execute(&options, &state),
        Command::Check(options) => return check::execute(&options),
        Command::Trial(options) => trial::execute(&options, &state)?,
        Command::Show(options) => show::execute(&options, &state)?,
        Command::Diff(options) => diff::execute(&options)?,
        Command::Upload(options) => upload::execute(&options, &state)?,
        Command::List(options) => list::execute(&options, &state)?,
        Command::Delete(options) => delete::execute(&options, &state)?,
        Command::Move(options) => move_site::execute(&options, &state)?,
        Command::Licenses => print(&io::read_to_string(GzDecoder::new(PACKED_NOTICES))?)?,
        #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
        Command::Internal(command) => crate::commands::internal::execute(command)?,
    }
    Ok(ExitCode::SUCCESS)
}
