//! What `/trials` says of each trial.

use offsetbench_report::trial::{Call, TrialId};

use super::words::{answers, title};
use crate::cohort::{Support, TrialResults};

pub(crate) struct ListedTrial {
    pub(crate) id: TrialId,
    pub(crate) title: String,
    pub(crate) call: Option<Call>,
    pub(crate) answers: Vec<String>,
    pub(crate) support: Support,
}

impl From<TrialResults> for ListedTrial {
    fn from(trial: TrialResults) -> Self {
        Self {
            id: trial.matchup.id(),
            title: title(&trial.matchup),
            answers: answers(&trial),
            support: trial.support,
            call: trial.call,
        }
    }
}
