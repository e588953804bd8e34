//! What one verdict of one cohort comes to.

use crate::cohort::runs::{Fact, RunOutcome};

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Affected,
    DependsOn(Fact),
    Mixed,
    Mild,
    Clean,
    Inconclusive,
    NotMeasured,
}

impl From<RunOutcome> for Standing {
    fn from(outcome: RunOutcome) -> Self {
        match outcome {
            RunOutcome::Affected => Self::Affected,
            RunOutcome::Mild => Self::Mild,
            RunOutcome::Clean => Self::Clean,
            RunOutcome::Inconclusive => Self::Inconclusive,
            RunOutcome::NotMeasured => Self::NotMeasured,
        }
    }
}

impl Standing {
    /// Whether some of the machines have a fault that is worth curing.
    pub(crate) fn needs_a_cure(self) -> bool {
        self < Self::Mild
    }
}
