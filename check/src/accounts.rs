//! Sums of samples. Their size is bounded, however long the program runs.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::sample::{Unjudged, Weight};

/// Names of programs that lost a privilege. The report needs only examples.
const MOST_NAMES: usize = 8;
/// Of the normal distribution, for an interval of 95%.
const DEVIATIONS: f64 = 1.96;
/// With fewer ticks than this, even the upper bound says next to nothing.
const FEWEST_TICKS: f64 = 20.0;
/// A shorter run has too few ticks to tell how its time was spent.
const SHORTEST_RUN: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(super) struct Accounts {
    pub(super) samples: u64,
    /// All that the program used, by the kernel's count.
    pub(super) cpu: Duration,
    pub(super) unjudged: BTreeMap<Unjudged, Duration>,
    /// Calls that may have been cut, and could not be carried on.
    pub(super) short_transfers: u64,
    /// Whether the tracer must stay after the report, until a call that it carries on returns.
    pub(super) tracer_stays: bool,
    pub(super) lost_privilege: BTreeSet<String>,
    /// The CPU time that shares are fractions of.
    weighed: Duration,
    squared_weights: f64,
    /// One sample of a long call stands for every tick that came during it.
    ticks: f64,
    /// The time that the ticks cover, and the part in which some thread wanted a CPU.
    watched: Duration,
    busy: Duration,
}

/// A share of the CPU time, with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub share: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// Wilson's interval.
    pub(super) fn from_samples(share: f64, samples: f64) -> Self {
        let doubt = DEVIATIONS.powi(2) / samples;
        let centre = (share + doubt / 2.0) / (1.0 + doubt);
        let margin = (doubt * share * (1.0 - share) + doubt.powi(2) / 4.0).sqrt() / (1.0 + doubt);
        Self { share, low: (centre - margin).clamp(0.0, share), high: (centre + margin).min(1.0) }
    }
}

impl Accounts {
    pub(super) fn add_sample(&mut self, weight: Weight) {
        self.samples += 1;
        self.ticks += weight.ticks;
        self.weighed += weight.cpu;
        self.squared_weights += weight.cpu.as_secs_f64().powi(2) / weight.ticks;
        self.add_unsampled(Unjudged::FrequentCalls, weight.displaced);
    }

    pub(super) fn add_unjudged(&mut self, reason: Unjudged, weight: Weight) {
        self.add_sample(weight);
        *self.unjudged.entry(reason).or_default() += weight.cpu;
    }

    pub(super) fn add_unsampled(&mut self, reason: Unjudged, cpu: Duration) {
        self.weighed += cpu;
        *self.unjudged.entry(reason).or_default() += cpu;
    }

    /// Takes in another count of the CPU time. What it has beyond ours, no sample has met.
    pub(super) fn raise_cpu_to(&mut self, cpu: Duration) {
        self.add_unsampled(Unjudged::BetweenSamples, cpu.saturating_sub(self.cpu));
        self.cpu = self.cpu.max(cpu);
    }

    pub(super) fn is_too_short(&self) -> bool {
        Self::are_too_few(self.ticks)
    }

    pub(super) fn are_too_few(ticks: f64) -> bool {
        ticks < FEWEST_TICKS
    }

    pub(super) fn weighed(&self) -> Duration {
        self.weighed
    }

    pub(super) fn add_tick(&mut self, period: Duration, busy: bool) {
        self.watched += period;
        if busy {
            self.busy += period;
        }
    }

    pub(super) fn note_lost_privilege(&mut self, program: String) {
        if self.lost_privilege.len() < MOST_NAMES {
            self.lost_privilege.insert(program);
        }
    }

    pub(super) fn share_of(&self, cpu: Duration) -> f64 {
        if self.weighed.is_zero() { 0.0 } else { cpu.div_duration_f64(self.weighed) }
    }

    /// For as many equal samples as these unequal ones are worth.
    pub(super) fn estimate(&self, cpu: Duration) -> Estimate {
        let share = self.share_of(cpu);
        if self.squared_weights == 0.0 {
            return Estimate { share, low: 0.0, high: 1.0 };
        }
        let worth = self.weighed.as_secs_f64().powi(2) / self.squared_weights;
        Estimate::from_samples(share, worth.min(self.ticks))
    }

    /// Of the run, if it was long enough to tell.
    pub(super) fn part_of_run(&self, time: Duration) -> Option<f64> {
        (self.watched >= SHORTEST_RUN).then(|| time.div_duration_f64(self.watched))
    }

    /// The part of the run in which no thread wanted a CPU, if it was long enough to tell.
    pub(super) fn waiting(&self) -> Option<f64> {
        self.part_of_run(self.watched - self.busy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLISECOND: Duration = Duration::from_millis(1);

    fn tally_of(samples: u32) -> Accounts {
        let mut accounts = Accounts::default();
        for _ in 0..samples {
            accounts.add_sample(Weight::of_one_tick(MILLISECOND));
        }
        accounts
    }

    fn percents(estimate: Estimate) -> [f64; 3] {
        [estimate.low, estimate.share, estimate.high].map(|share| (share * 1000.0).round() / 10.0)
    }

    #[test]
    fn equal_samples_give_the_textbook_interval() {
        assert_eq!(percents(tally_of(100).estimate(MILLISECOND * 50)), [40.4, 50.0, 59.6]);
        assert_eq!(percents(tally_of(100).estimate(Duration::ZERO)), [0.0, 0.0, 3.7]);
    }

    #[test]
    fn no_sample_rules_nothing_out() {
        assert_eq!(percents(tally_of(0).estimate(Duration::ZERO)), [0.0, 0.0, 100.0]);
    }

    #[test]
    fn one_heavy_sample_widens_the_interval_unless_every_tick_saw_it() {
        let width = |ticks| {
            let mut accounts = tally_of(100);
            accounts.add_sample(Weight {
                cpu: MILLISECOND * 100,
                ticks,
                displaced: Duration::ZERO,
            });
            let estimate = accounts.estimate(MILLISECOND * 100);
            estimate.high - estimate.low
        };
        assert!(width(1.0) > 0.6 && width(100.0) < 0.2);
    }
}
