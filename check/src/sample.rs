//! One look at a running thread, as plain data.

use offsetbench_measure::calibration::CopyMethod;
use offsetbench_report::Distance;
use serde::{Deserialize, Serialize};

use crate::stack::Caller;

/// How much of a program's time the samples can show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sampler {
    /// The program's code, and the kernel's work for it.
    Perf,
    /// The program's code alone.
    User,
    /// Found only in saved findings. The oldest of them name no sampler.
    #[default]
    Ptrace,
}

pub(crate) struct Sample {
    /// Given only for a whole host. A program's processes count as one.
    pub(crate) process: Option<ProcessKey>,
    pub(crate) activity: Activity,
    /// Empty unless the thread was copying.
    pub(crate) caller: Caller,
}

/// One program in one process. Unlike a process id, it is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ProcessKey(pub(crate) u64);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Activity {
    Copying(Copying),
    /// Perhaps copying, at a distance that cannot be known.
    Unjudged(Unjudged),
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Copying {
    pub(crate) method: CopyMethod,
    pub(crate) distance: Distance,
    pub(crate) length: Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Length {
    /// The size of the whole copy, where the registers still hold it.
    Whole(u64),
    /// The bytes that were still to be copied.
    Left(u64),
}

impl Copying {
    pub(crate) fn new(method: CopyMethod, destination: u64, source: u64, length: Length) -> Self {
        let distance = Distance::wrapping(destination.wrapping_sub(source) as i64);
        Self { method, distance, length }
    }
}

/// Why some CPU time may have gone to slow copies without our knowing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unjudged {
    /// The sampler saw the program's own code alone.
    Kernel,
    /// A ring was full, and Linux dropped samples.
    LostSamples,
    #[serde(rename = "32_bit")]
    ThirtyTwoBit,
    /// Programs whose code may not be read.
    Unreadable,
    /// Time that no sample met, such as that of threads which ran only for a moment.
    BetweenSamples,
    // The rest are found only in saved findings of the ptrace sampler.
    Sockets,
    IoUring,
    Pipes,
    OtherCalls,
    UntraceableThreads,
    FrequentCalls,
    IgnoredSignals,
}
