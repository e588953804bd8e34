//! A run's trial as the index keeps it.

use offsetbench_report::trial::{Case, Change, Function, Matchup, SIZES, TrialId, TrialSummary};
use offsetbench_report::{Size, SizeRange};

pub(crate) const EVERY_SIZE: SizeRange = SizeRange::new(Size(0), SIZES[SIZES.len() - 1]);

pub(crate) struct RunTrial {
    pub(crate) id: TrialId,
    pub(crate) matchup: Matchup,
    /// False where its glibc ignored a side's tunable.
    pub(crate) timed_its_sides: bool,
    /// For each of [`every_case`], its change and its ratio if it was timed.
    pub(crate) outcomes: Box<[Option<(Change, f32)>]>,
}

impl RunTrial {
    pub(super) fn of(summary: &TrialSummary) -> Self {
        let matchup = &summary.matchup;
        let cases = every_case(matchup.function);
        let mut outcomes = vec![None; cases.len()];
        for cell in &summary.cells {
            if let Ok(position) = cases.binary_search(&cell.case) {
                outcomes[position] = Some((cell.change, cell.ratio as f32));
            }
        }
        Self {
            id: summary.id,
            matchup: matchup.clone(),
            timed_its_sides: summary.ignored_tunables.is_none(),
            outcomes: outcomes.into(),
        }
    }
}

/// In ascending order.
pub(crate) fn every_case(function: Function) -> Vec<Case> {
    function.cases(EVERY_SIZE)
}
