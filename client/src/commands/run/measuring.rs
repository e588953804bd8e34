//! The part of `run` that needs x86-64 Linux.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, ValueParser};
use offsetbench_measure::{self as measure, Progress};
use offsetbench_report::Report;

use super::RunOptions;
use crate::terminal::{MeasuringBar, tell};

pub(super) fn suite_parser() -> ValueParser {
    PossibleValuesParser::new(measure::suite_names()).into()
}

pub(super) fn measure_with_progress(flags: &RunOptions) -> Result<Report> {
    let options = measure::Options {
        suites: flags.suite.clone(),
        counters: flags.counters,
        cpu: flags.cpu,
        quick: flags.quick,
        libc: flags.libc.clone(),
    };
    let bar = MeasuringBar::start();
    let measured = measure::measure(&options, &|progress| match progress {
        Progress::SuiteBegins { suite, cpu } => {
            if bar.is_hidden() {
                tell(&format!("Measuring {suite} on CPU {cpu}"));
            }
        }
        Progress::Step { done, doing } => bar.show(done, doing),
    })?;
    drop(bar);
    if let Some(note) = &measured.unlike_cores {
        tell(note);
    }
    Ok(measured.report)
}
