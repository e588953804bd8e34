//! `offsetbench run`: measures, saves, shows, and offers to publish.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use offsetbench_report::{Report, Topic};

use super::delivery::Delivery;
use super::fail_if;
use super::measuring::{self, suite_parser};
use crate::state::State;
use crate::terminal::Detail;

#[derive(Args)]
pub(crate) struct RunOptions {
    /// What to measure, separated by commas [default: memcpy,offset-read,memset]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = suite_parser())]
    suite: Vec<String>,
    /// Also count cycles, loads and page faults during the large read
    #[arg(long)]
    counters: bool,
    /// Only the verdicts on rep movsb and their cure, in a fraction of the time
    #[arg(long, conflicts_with = "counters")]
    quick: bool,
    /// Measure the glibc in this folder: an unpacked package or a build tree
    #[arg(long, value_name = "DIR")]
    libc: Option<PathBuf>,
    /// The logical CPU to measure
    #[arg(long, value_name = "N")]
    cpu: Option<usize>,
    /// Print every figure, as `show` does. Naming suites or --counters does so too
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    delivery: Delivery,
    /// Exit with 3 if one of these verdicts is affected, or else with 4 if one is undecided
    #[arg(long, value_name = "VERDICT,...", value_delimiter = ',', value_parser = fail_if::topic_parser())]
    fail_if: Vec<Topic>,
}

pub(crate) fn execute(options: &RunOptions, state: &State) -> Result<ExitCode> {
    let report = options.delivery.deliver(state, options.detail(), || measure(options))?;
    Ok(fail_if::exit_code(&report, &options.fail_if))
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn measure(flags: &RunOptions) -> Result<Report> {
    let options = offsetbench_measure::Options {
        suites: flags.suite.clone(),
        counters: flags.counters,
        cpu: flags.cpu,
        quick: flags.quick,
        libc: flags.libc.clone(),
    };
    measuring::with_progress(|listener| offsetbench_measure::measure(&options, listener))
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
fn measure(_: &RunOptions) -> Result<Report> {
    measuring::unsupported()
}

impl RunOptions {
    fn detail(&self) -> Detail<'static> {
        if self.verbose || self.counters || !self.suite.is_empty() {
            Detail::Whole
        } else if self.delivery.no_save {
            Detail::Brief { for_the_whole: &["--verbose"] }
        } else {
            Detail::Brief { for_the_whole: &["show"] }
        }
    }
}
