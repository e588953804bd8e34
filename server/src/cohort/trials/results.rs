//! One trial's results on every CPU, and the list of trials.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use offsetbench_report::SizeRange;
use offsetbench_report::cpu::known_models;
use offsetbench_report::trial::{Call, Change, Function, Loop, Matchup, Side, TrialId};

use super::pooling::{PooledCase, TrialRow};
use crate::cohort::runs::{EVERY_SIZE, Index, PLATFORMS, Run};
use crate::cohort::votes::{Share, Support};

/// A trial that is not one of our calls is listed once this many networks have run it.
pub(crate) const LISTING_NETWORKS: usize = 2;
/// The list has the most widely run of those.
const MOST_LISTED: usize = 30;

pub(crate) struct TrialResults {
    pub(crate) matchup: Matchup,
    /// Set for one of the project's own.
    pub(crate) call: Option<Call>,
    /// Those that a volunteer is asked to time.
    pub(crate) sizes: SizeRange,
    pub(crate) rows: Vec<TrialRow>,
    /// Over all rows.
    pub(crate) support: Support,
    /// The public runs that are in no row.
    pub(crate) uncounted_runs: usize,
    /// The slugs of the Zen families, and of the others on this site, that have no row.
    pub(crate) untried_families: Vec<String>,
}

/// What some of a row's machines found in one case.
#[derive(Clone, Copy)]
pub(crate) struct Finding<'a> {
    pub(crate) row: &'a TrialRow,
    pub(crate) pooled: &'a PooledCase,
    pub(crate) result: &'a Share<Change>,
}

impl TrialResults {
    /// `None` for an id that no public run has, unless the site itself offers that trial.
    pub(crate) fn find(index: &Index, id: TrialId) -> Option<Self> {
        // A file can have several names. The first upload's is most likely its author's.
        let first_run = index.uploads().filter(|run| run.is_of_trial(id)).last();
        let uploaded = first_run.and_then(|run| Some(run.trial.as_ref()?.matchup.clone()));
        let matchup = uploaded.or_else(|| offered().find(|matchup| matchup.id() == id))?;
        Some(Self::of(index, matchup))
    }

    pub(crate) fn of(index: &Index, matchup: Matchup) -> Self {
        let id = matchup.id();
        let (mut rows, mut counted) = (Vec::new(), Vec::new());
        for signature in index.steppings_by_family() {
            for platform in PLATFORMS {
                let runs = index.stepping_runs(signature, platform).iter().map(AsRef::as_ref);
                let runs: Vec<&Run> = runs.filter(|run| counted_trial(run) == Some(id)).collect();
                if !runs.is_empty() {
                    rows.extend(TrialRow::all_of(index, &matchup, &runs));
                    counted.extend(runs);
                }
            }
        }
        let call = Call::all().into_iter().find(|call| call.matchup == matchup);
        let distinct = |of: fn(&&Run) -> i64| BTreeSet::from_iter(counted.iter().map(of)).len();
        let all_runs = index.uploads().filter(|run| run.is_of_trial(id)).count();
        Self {
            sizes: call
                .as_ref()
                .map(|call| call.sizes)
                .or(timed_sizes(&rows))
                .unwrap_or(EVERY_SIZE),
            support: Support {
                networks: distinct(|run| run.network),
                machines: distinct(|run| run.machine),
            },
            uncounted_runs: all_runs - counted.len(),
            untried_families: untried_families(index, &rows),
            matchup,
            call,
            rows,
        }
    }
}

impl<'a> Finding<'a> {
    /// The largest gain or loss that the votes of some row bear out, or are mixed about.
    pub(crate) fn largest(
        rows: impl IntoIterator<Item = &'a TrialRow>,
        change: Change,
    ) -> Option<Self> {
        Self::all(rows, change).filter(|finding| !finding.is_outvoted()).max_by(Self::by_factor)
    }

    /// A loss that other machines outvoted, if it is worse than every loss that stands.
    pub(crate) fn outvoted_loss(rows: impl IntoIterator<Item = &'a TrialRow>) -> Option<Self> {
        Self::all(rows, Change::Slower).max_by(Self::by_factor).filter(Self::is_outvoted)
    }

    /// How many times faster or slower NEW is.
    pub(crate) fn factor(&self) -> f64 {
        self.result.ratio().max(self.result.ratio().recip())
    }

    fn all(
        rows: impl IntoIterator<Item = &'a TrialRow>,
        change: Change,
    ) -> impl Iterator<Item = Self> {
        rows.into_iter().flat_map(move |row| {
            row.cases.iter().filter_map(move |pooled| {
                let result = pooled.claim.share(&change)?;
                Some(Self { row, pooled, result })
            })
        })
    }

    fn is_outvoted(&self) -> bool {
        self.pooled.change().is_some_and(|change| change != self.result.value)
    }

    fn by_factor(&self, other: &Self) -> std::cmp::Ordering {
        self.factor().total_cmp(&other.factor())
    }
}

/// Our own calls, and then the other trials that enough networks have run.
pub(crate) fn listed_trials(index: &Index) -> Vec<TrialResults> {
    let mut networks = BTreeMap::<TrialId, BTreeSet<i64>>::new();
    for run in index.uploads().filter(|run| run.counts) {
        if let Some(id) = counted_trial(run) {
            networks.entry(id).or_default().insert(run.network);
        }
    }
    let calls: Vec<_> = Call::all().iter().map(|call| call.matchup.id()).collect();
    networks.retain(|id, networks| networks.len() >= LISTING_NETWORKS && !calls.contains(id));
    let mut others: Vec<_> = networks.keys().copied().collect();
    others.sort_by_key(|id| Reverse(networks[id].len()));
    others.truncate(MOST_LISTED);
    calls.into_iter().chain(others).filter_map(|id| TrialResults::find(index, id)).collect()
}

fn counted_trial(run: &Run) -> Option<TrialId> {
    run.trial.as_ref().filter(|trial| trial.timed_its_sides).map(|trial| trial.id)
}

/// Our calls, and libc against each of our loops, which `/thresholds` may link to.
fn offered() -> impl Iterator<Item = Matchup> {
    let against_libc = Function::ALL.into_iter().flat_map(|function| {
        let matchup = move |&name| Matchup { function, old: Side::LIBC, new: Side::Loop { name } };
        Loop::all_for(function).iter().map(matchup)
    });
    Call::all().into_iter().map(|call| call.matchup).chain(against_libc)
}

fn timed_sizes(rows: &[TrialRow]) -> Option<SizeRange> {
    let sizes = || rows.iter().flat_map(|row| &row.cases).map(|pooled| pooled.case.size);
    Some(SizeRange::new(sizes().min()?, sizes().max()?))
}

fn untried_families(index: &Index, rows: &[TrialRow]) -> Vec<String> {
    let zens = known_models().iter().map(|model| model.first()).filter(|first| first.is_zen());
    let mut seen: BTreeSet<_> = rows.iter().map(|row| row.signature.family_slug()).collect();
    let families = zens.map(|first| first.family_slug()).chain(index.ranked_families());
    families.filter(|slug| seen.insert(slug.clone())).collect()
}
