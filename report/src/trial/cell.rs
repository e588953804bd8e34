//! From the times of a case to its ratio, its interval and its change.
//!
//! Each round has new processes and new pages, so the rounds are independent, and the turns within
//! one are not. An interval therefore comes from the rounds alone. It is Student's interval for
//! the trimmed mean of their log ratios (Tukey and McLaughlin, 1963), since a few rounds always
//! stray far.

use distrs::StudentsT;
use serde::{Deserialize, Serialize};

use super::case::{Case, Timings};
use crate::statistics::median;
use crate::units::Rate;

/// The chance that the intervals of all of a trial's cases hold their true ratios at once.
pub const CONFIDENCE: f64 = 0.95;
/// Two sides are the same in a case when its whole interval lies within this factor of 1.
pub const SAME_WITHIN: f64 = 1.03;
/// Fewer rounds give no interval worth stating.
pub const FEWEST_ROUNDS: usize = 3;
/// Of the rounds past the fewest, one in this many is trimmed from each end.
const TRIM_ONE_IN: usize = 5;
/// Ratios and their bounds are given in thousandths, and stay within this factor of 1.
const THOUSAND: f64 = 1000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = TrialChange))]
pub enum Change {
    Faster,
    Slower,
    /// Any difference is within a margin of a few percent.
    Same,
    /// The interval allows both no difference and one beyond that margin.
    Unclear,
}

impl Change {
    fn of_interval(low: f64, high: f64) -> Self {
        if low >= SAME_WITHIN.recip() && high <= SAME_WITHIN {
            Self::Same
        } else if low > 1.0 {
            Self::Faster
        } else if high < 1.0 {
            Self::Slower
        } else {
            Self::Unclear
        }
    }

    pub fn key(self) -> &'static str {
        match self {
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::Same => "same",
            Self::Unclear => "unclear",
        }
    }
}

/// The result of one case.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = TrialCell))]
pub struct Cell {
    #[serde(flatten)]
    pub case: Case,
    /// NEW's speed over OLD's.
    pub ratio: f64,
    pub low: f64,
    pub high: f64,
    pub change: Change,
    /// The median rate of each side. Rates drift between rounds, so `ratio` is more exact than
    /// their quotient.
    pub old_mb_per_s: Rate,
    pub new_mb_per_s: Rate,
}

impl Cell {
    pub fn all_of(timings: &[Timings]) -> Vec<Self> {
        timings.iter().filter_map(|one| Self::of(one, timings.len())).collect()
    }

    fn of(timings: &Timings, cases: usize) -> Option<Self> {
        let ratios = timings.rounds.iter().map(|&[old, new]| old as f64 / new as f64);
        let Estimate { ratio, low, high, change } = Estimate::of(ratios, cases)?;
        let [old_rate, new_rate] = timings.rates().map(|mut rates| median(&mut rates));
        Some(Self {
            case: timings.case,
            ratio,
            low,
            high,
            change,
            old_mb_per_s: old_rate?,
            new_mb_per_s: new_rate?,
        })
    }
}

/// A ratio of two speeds, with its interval and what that shows.
pub(crate) struct Estimate {
    pub(crate) ratio: f64,
    low: f64,
    high: f64,
    pub(crate) change: Change,
}

impl Estimate {
    /// From the ratio in each round of one of several `cases`. The more cases there are, the wider
    /// each interval is (Bonferroni's correction), so that trying many does not make a false change
    /// more likely.
    pub(crate) fn of(ratios: impl Iterator<Item = f64>, cases: usize) -> Option<Self> {
        let logs: Vec<_> = ratios.map(f64::ln).collect();
        if logs.len() < FEWEST_ROUNDS {
            return None;
        }
        let (middle, reach) = trimmed_mean(logs, (1.0 - CONFIDENCE) / cases as f64);
        let thousandths = |log: f64| (log.exp() * THOUSAND).clamp(1.0, THOUSAND * THOUSAND);
        let ratio = thousandths(middle).round() / THOUSAND;
        let low = thousandths(middle - reach).floor() / THOUSAND;
        let high = thousandths(middle + reach).ceil() / THOUSAND;
        Some(Self { ratio, low, high, change: Change::of_interval(low, high) })
    }
}

/// The trimmed mean, and how far its interval reaches to either side. `risk` is the chance that
/// the interval misses the true mean.
fn trimmed_mean(mut values: Vec<f64>, risk: f64) -> (f64, f64) {
    values.sort_by(f64::total_cmp);
    let trimmed = (values.len() - FEWEST_ROUNDS) / TRIM_ONE_IN;
    let kept = &values[trimmed..values.len() - trimmed];
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;

    // For the spread, each trimmed value counts as the nearest one that was kept.
    let (lowest, highest) = (kept[0], kept[kept.len() - 1]);
    let clamped: Vec<_> = values.iter().map(|value| value.clamp(lowest, highest)).collect();
    let centre = mean(&clamped);
    let squares: f64 = clamped.iter().map(|value| (value - centre).powi(2)).sum();

    let freedom = kept.len() as f64 - 1.0;
    let standard_error = (squares / (kept.len() as f64 * freedom)).sqrt();
    (mean(kept), StudentsT::ppf(1.0 - risk / 2.0, freedom) * standard_error)
}
