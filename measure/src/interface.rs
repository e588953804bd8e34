//! What goes into a measurement and what comes out.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use offsetbench_report::trial::Function;
use offsetbench_report::{Report, SizeRange};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    /// Names of suites, or `all`. Empty means the default ones.
    pub suites: Vec<String>,
    /// Whether to count events during the large read.
    pub counters: bool,
    /// The logical CPU to measure.
    pub cpu: Option<usize>,
    /// Whether to measure only what the three verdicts on `rep movsb` and their cure need.
    pub quick: bool,
    /// A folder with another glibc, to measure in place of the system's.
    pub libc: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct TrialOptions {
    /// The two sides, as the command line names them.
    pub old: OsString,
    pub new: OsString,
    pub function: Function,
    pub sizes: SizeRange,
    /// How long the sides take turns. By default that depends on the sizes.
    pub time: Option<Duration>,
    /// The logical CPU to measure.
    pub cpu: Option<usize>,
}

/// Reported between samples, on the measuring thread.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Progress<'a> {
    SuiteBegins {
        suite: Cow<'a, str>,
        cpu: usize,
    },
    /// `done` is the finished fraction of the whole run.
    Step {
        done: f64,
        doing: Cow<'a, str>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Measured {
    pub report: Report,
    /// On a chip with unlike cores: which kind was measured, and how to measure the other.
    pub unlike_cores: Option<String>,
}

/// An option asks for something that this machine cannot give. The text says what.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadOption(pub String);
