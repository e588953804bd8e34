//! The flags of `check`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use offsetbench_report::{Distance, Window};

const EXAMPLES: &str = "\
Examples:
  offsetbench check --sudo -- python3 job.py           is it hit, where, and what does that cost?
  offsetbench check --sudo --verify -- ./server-test   also time it with and without each cure
  offsetbench check --sudo --pid 4242 --seconds 10     look into a running server and its workers
  offsetbench check --sudo --all --seconds 10          which process on this host pays?
  offsetbench check --sudo --window 1..31 --fail-above 5 -- make bench
                                                       in CI, on any CPU: would a Zen 3 be hit?

The report goes to stderr. Input, output and the exit code are the command's own.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CheckOptions {
    /// Give root to the sampler alone, through sudo. The command still runs as you
    #[arg(long)]
    pub(super) sudo: bool,
    /// Count these distances as slow, in place of this CPU's window
    #[arg(long, value_name = "A..B", value_parser = window)]
    pub(super) window: Option<Window>,
    /// Run the command 10 to 22 more times, with and without each cure
    #[arg(long, conflicts_with_all = ["pid", "all"])]
    pub(super) verify: bool,
    /// Exit with code 3 if slow copies take more of the CPU time, and 4 if that cannot be told
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub(super) fail_above: Option<f64>,
    /// Also write the findings here, as JSON, which `show` prints again
    #[arg(long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// Also write the slow stacks here, for flame graph tools
    #[arg(long, value_name = "FILE")]
    pub(super) folded: Option<PathBuf>,
    /// Print every site, with its whole stack
    #[arg(long)]
    pub(super) verbose: bool,
    /// What to sample [default: as much as Linux allows]
    #[arg(long, value_enum)]
    pub(super) sampler: Option<SamplerName>,
    /// Sample this running process and its children, until it ends or Ctrl-C. May be repeated
    #[arg(long, conflicts_with = "command", value_delimiter = ',', value_parser = value_parser!(i32).range(1..))]
    pub(super) pid: Vec<i32>,
    /// Sample every process on this host, until Ctrl-C
    #[arg(long, conflicts_with_all = ["command", "pid"])]
    pub(super) all: bool,
    /// With --pid or --all, stop after this long
    #[arg(long, value_name = "N", conflicts_with = "command", value_parser = seconds)]
    pub(super) seconds: Option<Duration>,
    /// The program to run, and its arguments
    #[arg(required_unless_present_any = ["pid", "all"], trailing_var_arg = true)]
    pub(super) command: Vec<OsString>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum SamplerName {
    /// The program's code and the kernel's copies; takes --sudo, root or CAP_PERFMON
    Perf,
    /// The program's own code alone
    User,
}

fn window(text: &str) -> Result<Window, String> {
    let distance = |text: &str| Distance::try_from(text.trim().parse::<u64>().ok()?).ok();
    let ends = text.split_once("..").and_then(|(first, last)| distance(first).zip(distance(last)));
    let (first, last) = ends.ok_or("give two distances from 0 to 4095, such as 1..31")?;
    Ok(Window::new(first, last))
}

fn percent(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("give 0 to 100".into())
}

fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number above 0".into())
}
