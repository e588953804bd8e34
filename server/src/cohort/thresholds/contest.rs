//! What is timed against what, at which size and how.

use offsetbench_report::analysis::Job;
use offsetbench_report::glibc::Way;
use offsetbench_report::{Distance, Size, Suite};
use serde::{Deserialize, Serialize};

/// A default run forces the non-temporal loops on a smaller size, at which no glibc uses them.
const REAL_SIZES_FROM: Size = Size::kib(256);

/// Its result is a ratio of speeds, which is above 1 where the challenger is faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Contest {
    pub(crate) challenger: Challenger,
    pub(crate) size: Size,
    pub(crate) condition: Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Challenger {
    // These four are timed against the vector loop.
    RepMovsb,
    NonTemporal,
    RepStosb,
    NonTemporalFill,
    // These two are timed against the non-temporal loop that takes one page at a time.
    TwoPages,
    FourPages,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Condition {
    /// Again and again on the same buffers, at the worst alignment outside the windows.
    Repeated,
    /// The same, with the destination read after each call.
    ThenRead,
    /// The worse of those two, while every core is copying.
    AllCores,
    /// Into pages that were never touched.
    Fresh,
    At(Distance),
}

impl Contest {
    /// The suite that times it.
    pub(crate) fn suite(self) -> Suite {
        match (self.condition, self.challenger.job()) {
            (Condition::AllCores, _) => Suite::ALL_CORES,
            (Condition::Fresh, _) => Suite::LARGE_COPY,
            (Condition::At(_), _) if self.size >= REAL_SIZES_FROM => Suite::LARGE_COPY,
            (_, Job::Copy) => Suite::MEMCPY,
            (_, Job::Fill) => Suite::MEMSET,
        }
    }
}

impl Challenger {
    /// `None` for the vector loop itself.
    pub(crate) fn of(job: Job, way: Way) -> Option<Self> {
        match (job, way) {
            (_, Way::Vector) => None,
            (Job::Copy, Way::Rep) => Some(Self::RepMovsb),
            (Job::Copy, Way::NonTemporal) => Some(Self::NonTemporal),
            (Job::Fill, Way::Rep) => Some(Self::RepStosb),
            (Job::Fill, Way::NonTemporal) => Some(Self::NonTemporalFill),
        }
    }

    pub(crate) fn interleaves(self) -> bool {
        matches!(self, Self::TwoPages | Self::FourPages)
    }

    pub(crate) fn job(self) -> Job {
        match self {
            Self::RepStosb | Self::NonTemporalFill => Job::Fill,
            Self::RepMovsb | Self::NonTemporal | Self::TwoPages | Self::FourPages => Job::Copy,
        }
    }
}

impl Condition {
    /// How programs use a copy. Every default run times both, and they alone place a threshold.
    pub(crate) const USES: [Self; 2] = [Self::Repeated, Self::ThenRead];
}
