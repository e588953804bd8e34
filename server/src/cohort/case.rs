//! The figures of one family's case: that glibc's loop for large copies has a slow window there.

use offsetbench_report::cpu::{Platform, Signature};
use offsetbench_report::trial::Call;
use offsetbench_report::{Topic, Window};

use super::counts::{CohortCounts, Count, PlatformCounts};
use super::runs::{Index, PLATFORMS, Run, RunOutcome, networks, sampled};
use super::trials::TrialResults;
use super::votes::Claim;
use crate::derive::LargeCopyRates;

pub(crate) struct LargeCopyCase {
    /// Its slug.
    pub(crate) family: String,
    /// The `large_copy` verdict, on each platform on which it was measured.
    pub(crate) claims: Vec<(Platform, Claim<RunOutcome>)>,
    pub(crate) steppings: Divided<Signature>,
    /// By their slugs.
    pub(crate) other_families: Divided<String>,
    /// `None` where no run has timed a slow stepping at a real size.
    pub(crate) example: Option<Example>,
    /// Our call that times one page at a time against that loop.
    pub(crate) trial: TrialResults,
}

/// Those that have the window, and those that were measured and have none.
pub(crate) struct Divided<T> {
    pub(crate) slow: Vec<T>,
    pub(crate) clean: Vec<T>,
}

/// Each network gives one run, and this is the run with the median slowdown.
pub(crate) struct Example {
    pub(crate) signature: Signature,
    pub(crate) platform: Platform,
    pub(crate) rates: LargeCopyRates,
    /// The slowdown of each network, in ascending order.
    pub(crate) slowdowns: Vec<f64>,
    /// The window of median width, since each run finds its fading end elsewhere.
    pub(crate) window: Option<Window>,
}

impl LargeCopyCase {
    pub(crate) fn of(index: &Index, family: &str) -> Self {
        let mut steppings = index.ranked_steppings();
        steppings.retain(|&signature| index.family_of(signature) == family);
        let steppings = Divided::of(steppings, |&signature| index.stepping_counts(signature));
        let mut others = index.ranked_families();
        others.retain(|slug| slug != family);

        let examples = PLATFORMS.into_iter().rev().filter_map(|platform| {
            let runs = sampled(index.family_runs(family, platform)).iter().map(AsRef::as_ref);
            Example::among(&Vec::from_iter(
                runs.filter(|run: &&Run| steppings.slow.contains(&run.signature)),
            ))
        });
        let claim =
            |own: &PlatformCounts| Some((own.platform, own.count(Topic::LargeCopy).claim.clone()?));
        Self {
            family: family.to_owned(),
            claims: index.family_counts(family).platforms.iter().filter_map(claim).collect(),
            // On a tie the last one wins, which is that of bare metal.
            example: examples.max_by_key(|example| example.slowdowns.len()),
            steppings,
            other_families: Divided::of(others, |slug| index.family_counts(slug)),
            trial: TrialResults::of(index, Call::one_page().matchup),
        }
    }
}

impl<T> Divided<T> {
    fn of(cohorts: Vec<T>, count: impl Fn(&T) -> CohortCounts) -> Self {
        let mut divided = Self { slow: Vec::new(), clean: Vec::new() };
        for cohort in cohorts {
            let counts = count(&cohort);
            let platforms = counts.platforms.iter().map(|own| own.count(Topic::LargeCopy));
            match platforms.filter(|count| count.claim.is_some()).map(Count::shows_a_window).max() {
                Some(true) => divided.slow.push(cohort),
                Some(false) => divided.clean.push(cohort),
                None => {}
            }
        }
        divided
    }
}

impl Example {
    /// `runs` are of one platform, in the order of the index.
    fn among(runs: &[&Run]) -> Option<Self> {
        let mut timed: Vec<_> = networks(runs).filter_map(best_table).collect();
        timed.sort_by(|(_, one), (_, other)| one.slowdown().total_cmp(&other.slowdown()));
        // Of two middle ones it takes the lesser, so that the mail never overstates.
        let &(run, rates) = timed.get(timed.len().checked_sub(1)? / 2)?;

        let last_window =
            |network: &[&Run]| network.iter().rev().find_map(|run| run.large_copy.as_ref()?.window);
        let mut windows: Vec<_> = networks(runs).filter_map(last_window).collect();
        windows.sort_by_key(|window| window.width());
        Some(Self {
            signature: run.signature,
            platform: run.platform,
            rates: rates.clone(),
            slowdowns: timed.iter().map(|(_, rates)| rates.slowdown()).collect(),
            window: windows.get(windows.len() / 2).copied(),
        })
    }
}

/// A network's last trial, which times both loops in turns, or else its last default run.
fn best_table<'a>(network: &[&'a Run]) -> Option<(&'a Run, &'a LargeCopyRates)> {
    let timed = network.iter().filter_map(|&run| Some((run, run.large_copy.as_deref()?)));
    timed.max_by_key(|(run, _)| (run.trial.is_some(), run.seq))
}
