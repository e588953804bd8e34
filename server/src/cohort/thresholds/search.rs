//! Looks for the values of glibc's thresholds that fit a CPU's ranking better than its own.

use offsetbench_report::analysis::Job;
use offsetbench_report::glibc::{Strategy, Way};
use offsetbench_report::{Size, ThresholdKind};

use super::ranking::Ranking;

/// A new value for one threshold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Setting {
    pub(crate) kind: ThresholdKind,
    pub(crate) value: Size,
    /// Another threshold that must move with it.
    along_with: Option<(ThresholdKind, Size)>,
}

/// What the windows leave open.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) must_leave_rep_movsb: bool,
    pub(super) may_add_rep_movsb: bool,
    pub(super) may_add_non_temporal_copies: bool,
}

impl Setting {
    pub(crate) fn values(self) -> impl Iterator<Item = (ThresholdKind, Size)> {
        [(self.kind, self.value)].into_iter().chain(self.along_with)
    }

    pub(super) fn applied_to(self, strategy: Strategy) -> Strategy {
        // A tunable cannot give a build a threshold that it lacks.
        if strategy.threshold(self.kind).is_none() {
            return strategy;
        }
        self.values().fold(strategy, |strategy, (kind, value)| strategy.with(kind, value))
    }

    pub(crate) fn job(self) -> Job {
        job_of(self.kind)
    }
}

pub(super) fn job_of(kind: ThresholdKind) -> Job {
    match kind {
        ThresholdKind::RepStosb | ThresholdKind::MemsetNonTemporal => Job::Fill,
        _ => Job::Copy,
    }
}

/// Each setting is meant on top of those before it.
pub(super) fn settings(ranking: &Ranking, bounds: Bounds, mut strategy: Strategy) -> Vec<Setting> {
    let mut settings = Vec::new();
    for kind in ThresholdKind::ALL.into_iter().filter(|&kind| job_of(kind) == ranking.job) {
        let is_in_window = kind == ThresholdKind::RepMovsb
            && bounds.must_leave_rep_movsb
            && strategy.rep_movsb_sizes().is_some();
        let setting = if is_in_window {
            Some(Setting { kind, value: Size::NEVER, along_with: None })
        } else {
            best_value(ranking, bounds, strategy, kind)
        };
        if let Some(setting) = setting {
            strategy = setting.applied_to(strategy);
            settings.push(setting);
        }
    }
    settings
}

/// Of the values that mend the most sizes and spoil none, the nearest to the present one.
fn best_value(
    ranking: &Ranking,
    bounds: Bounds,
    before: Strategy,
    kind: ThresholdKind,
) -> Option<Setting> {
    let current = before.threshold(kind)?;
    let past_the_largest = Size(ranking.ranks.last()?.size.0.saturating_mul(2));
    let values = ranking.ranks.iter().map(|rank| rank.size).chain([past_the_largest]);
    let setting = |value| Setting { kind, value, along_with: companion(before, kind, value) };
    let misplaced = |setting: &Setting| ranking.misplaced(setting.applied_to(before));
    values
        .map(setting)
        .filter(|setting| spoils_nothing(ranking, bounds, before, setting.applied_to(before)))
        .filter(|setting| misplaced(setting) < ranking.misplaced(before))
        .min_by_key(|setting| (misplaced(setting), setting.value.0.abs_diff(current.0)))
}

fn companion(before: Strategy, kind: ThresholdKind, value: Size) -> Option<(ThresholdKind, Size)> {
    match kind {
        // Where the two thresholds were one size, `rep movsb` would get the sizes in between.
        ThresholdKind::NonTemporal => {
            let brings_rep_movsb = before.rep_movsb_sizes().is_none()
                && before.with(kind, value).rep_movsb_sizes().is_some();
            brings_rep_movsb.then_some((ThresholdKind::RepMovsb, Size::NEVER))
        }
        // `memset` reaches non-temporal stores only above the threshold of `rep stosb`.
        ThresholdKind::MemsetNonTemporal => {
            let is_shut_out = before.threshold(ThresholdKind::RepStosb)? > value;
            is_shut_out.then_some((ThresholdKind::RepStosb, value))
        }
        _ => None,
    }
}

fn spoils_nothing(ranking: &Ranking, bounds: Bounds, before: Strategy, after: Strategy) -> bool {
    ranking.ranks.iter().all(|rank| {
        let (old, new) = (ranking.way_at(before, rank), ranking.way_at(after, rank));
        let is_allowed = match (ranking.job, new) {
            (Job::Copy, Way::Rep) => bounds.may_add_rep_movsb,
            (Job::Copy, Way::NonTemporal) => bounds.may_add_non_temporal_copies,
            _ => true,
        };
        old == new || (is_allowed && rank.holds_up(new, old))
    })
}
