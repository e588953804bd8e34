//! One look at a running thread, as plain data. Both samplers yield this.

use std::time::Duration;

use libc::pid_t;
use offsetbench_report::Distance;
use serde::{Deserialize, Serialize};

use super::stack::Caller;
use offsetbench_measure::calibration::CopyMethod;

pub(super) struct Sample {
    /// Given only for a whole host. A program's processes count as one.
    pub(super) process: Option<ProcessKey>,
    pub(super) thread: pid_t,
    pub(super) weight: Weight,
    pub(super) activity: Activity,
    /// Empty unless the thread was copying.
    pub(super) caller: Caller,
}

/// One program in one process. Unlike a process id, it is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ProcessKey(pub(super) u64);

/// What one sample stands for.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    pub(super) cpu: Duration,
    /// How many ticks found the thread in the same system call; at least 1.
    pub(super) ticks: f64,
    /// Further time, whose own samples were drawn to system calls.
    pub(super) displaced: Duration,
}

impl Weight {
    pub(super) fn of_one_tick(cpu: Duration) -> Self {
        Self { cpu, ticks: 1.0, displaced: Duration::ZERO }
    }

    pub(super) fn with_displaced(self) -> Self {
        Self { cpu: self.cpu + self.displaced, displaced: Duration::ZERO, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Activity {
    Copying(Copying),
    /// Perhaps copying, at a distance that cannot be known.
    Unjudged(Unjudged),
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Copying {
    pub(super) method: CopyMethod,
    pub(super) distance: Distance,
    /// The size of the copy: exact for a system call, and right on average for an instruction.
    pub(super) bytes: u64,
    /// The size of the file, which decides whether the caches can hold it; else 0.
    pub(super) file_bytes: u64,
    /// Where it was in the program's memory. Over many samples, this shows how much data there is.
    pub(super) address: u64,
    /// Whether the sample's time includes the faults of new pages, which no distance changes.
    pub(super) fresh: bool,
}

impl Copying {
    /// A copy between these addresses or offsets, into touched pages.
    pub(super) fn new(method: CopyMethod, destination: u64, source: u64, bytes: u64) -> Self {
        let distance = Distance::wrapping(destination.wrapping_sub(source) as i64);
        let address = if method.is_read() { destination } else { source };
        Self { method, distance, bytes, file_bytes: 0, address, fresh: false }
    }
}

/// Why some CPU time may have gone to slow copies without our knowing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unjudged {
    Sockets,
    IoUring,
    /// Transfers that are not whole pages.
    Pipes,
    /// `sendfile`, `splice`, `copy_file_range` and the like.
    OtherCalls,
    #[serde(rename = "32_bit")]
    ThirtyTwoBit,
    /// Programs whose memory may not be read.
    Unreadable,
    /// Threads and processes that the sampler could not follow.
    UntraceableThreads,
    /// Time that no sample met, such as that of threads which ran only for a moment.
    BetweenSamples,
    /// Code so close before a system call that its samples land on the call.
    FrequentCalls,
    /// Threads that ptrace left alone while their process got signals that it ignores.
    IgnoredSignals,
}

impl Unjudged {
    /// Whether the perf sampler would have judged this time.
    pub fn is_peculiar_to_ptrace(self) -> bool {
        matches!(
            self,
            Self::Sockets | Self::IoUring | Self::Pipes | Self::OtherCalls | Self::FrequentCalls
        )
    }
}
