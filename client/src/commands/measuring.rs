//! The part of `run` and `trial` that needs x86-64 Linux.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, ValueParser};
use offsetbench_measure::{Measured, Progress, suite_names};
use offsetbench_report::Report;

use crate::terminal::{MeasuringBar, tell};

pub(super) fn suite_parser() -> ValueParser {
    PossibleValuesParser::new(suite_names()).into()
}

pub(super) fn with_progress(
    measure: impl FnOnce(&dyn Fn(Progress<'_>)) -> Result<Measured>,
) -> Result<Report> {
    let bar = MeasuringBar::start();
    let measured = measure(&|progress| match progress {
        Progress::SuiteBegins { suite, cpu } => {
            if bar.is_hidden() {
                tell(&format!("Measuring {suite} on CPU {cpu}"));
            }
        }
        Progress::Step { done, doing } => bar.show(done, &doing),
    })?;
    drop(bar);
    if let Some(note) = &measured.unlike_cores {
        tell(note);
    }
    Ok(measured.report)
}
