//! What a suite measures with, and the report that it adds to.

use offsetbench_report::{Report, Routine, Skipped, Suite};

use super::host::ChosenCores;
use super::interface::{Options, Progress};
use super::timer::Timer;

pub(super) struct Session<'a> {
    pub(super) report: &'a mut Report,
    pub(super) options: &'a Options,
    pub(super) cores: &'a ChosenCores,
    pub(super) timer: Timer,
    pub(super) progress: SuiteProgress<'a>,
}

/// Turns one suite's progress into the whole run's.
#[derive(Clone, Copy)]
pub(super) struct SuiteProgress<'a> {
    pub(super) listener: &'a dyn Fn(Progress<'_>),
    pub(super) suites_done: usize,
    pub(super) suites: usize,
}

impl SuiteProgress<'_> {
    pub(super) fn at(&self, percent: u64, doing: &str) {
        let done = (self.suites_done as f64 + percent as f64 / 100.0) / self.suites as f64;
        (self.listener)(Progress::Step { done, doing: doing.into() });
    }
}

/// Reasons become public, so no error that reaches here may name a path.
pub(super) fn skip(report: &mut Report, suite: Suite, routine: Option<Routine>, reason: &str) {
    report.skipped.push(Skipped::new(suite, routine, reason));
}
