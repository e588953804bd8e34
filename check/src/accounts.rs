//! Where all the CPU time went: to samples, or to places that no sample shows.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::sample::{Sampler, Unjudged};

/// Of the normal distribution, for an interval of 95%.
const DEVIATIONS: f64 = 1.96;
/// With fewer ticks than this, even the upper bound says next to nothing.
pub(crate) const FEWEST_TICKS: u64 = 20;
/// A shorter run has too few ticks to tell how its time was spent.
const SHORTEST_RUN: Duration = Duration::from_millis(20);

/// Time is counted in ticks. Each sample is one, and stands for `period` of CPU time.
pub(crate) struct Accounts {
    pub(crate) period: Duration,
    pub(crate) samples: u64,
    pub(crate) unjudged: BTreeMap<Unjudged, u64>,
    /// What shares are fractions of: the samples, and the ticks that gave none.
    ticks: u64,
    /// All that the program used, by the kernel's own count, where there is one.
    pub(crate) counted: Duration,
    /// How long the sampling lasted, and the part in which some thread wanted a CPU.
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
    pub(crate) fn of(hits: u64, ticks: u64) -> Self {
        if ticks == 0 {
            return Self { share: 0.0, low: 0.0, high: 1.0 };
        }
        let share = hits as f64 / ticks as f64;
        let doubt = DEVIATIONS.powi(2) / ticks as f64;
        let centre = (share + doubt / 2.0) / (1.0 + doubt);
        let margin = (doubt * share * (1.0 - share) + doubt.powi(2) / 4.0).sqrt() / (1.0 + doubt);
        Self { share, low: (centre - margin).clamp(0.0, share), high: (centre + margin).min(1.0) }
    }
}

impl Accounts {
    pub(crate) fn new(period: Duration) -> Self {
        Self {
            period,
            samples: 0,
            unjudged: BTreeMap::new(),
            ticks: 0,
            counted: Duration::ZERO,
            watched: Duration::ZERO,
            busy: Duration::ZERO,
        }
    }

    pub(crate) fn add_sample(&mut self, unjudged: Option<Unjudged>) {
        self.samples += 1;
        match unjudged {
            Some(reason) => self.add_unjudged(reason, 1),
            None => self.ticks += 1,
        }
    }

    pub(crate) fn add_unjudged(&mut self, reason: Unjudged, ticks: u64) {
        self.ticks += ticks;
        *self.unjudged.entry(reason).or_default() += ticks;
    }

    /// Explains why Linux counted more time than the samples stand for. `timers` is how many
    /// timers there were: one for each thread on each CPU.
    pub(crate) fn settle(&mut self, counted: Duration, sampler: Sampler, timers: u64) {
        let missing = self.ticks_in(counted).saturating_sub(self.ticks);
        self.counted = counted;
        if sampler == Sampler::User {
            self.add_unjudged(Unjudged::Kernel, missing);
            // A program that works in the kernel gives no samples, and yet it does not wait.
            self.busy = self.busy.max(counted.min(self.watched));
        } else if self.unjudged.contains_key(&Unjudged::LostSamples) {
            // Linux tells of a loss only with the next record, which may never have come.
            self.add_unjudged(Unjudged::LostSamples, missing);
        } else {
            // Each timer ends with less than one tick unsampled. The rest is the time that Linux
            // takes to stop and start the timers at each context switch, when nothing is copied.
            self.add_unjudged(Unjudged::BetweenSamples, missing.min(timers));
        }
    }

    /// Takes in the CPU time of the command and its children, as their parent learnt it. That
    /// includes programs that perf must not follow, such as setuid ones.
    pub(crate) fn raise_cpu_to(&mut self, cpu: Duration) {
        let unseen = cpu.saturating_sub(self.cpu());
        self.add_unjudged(Unjudged::BetweenSamples, self.ticks_in(unseen));
        self.counted = self.counted.max(cpu);
    }

    pub(crate) fn add_wall_time(&mut self, elapsed: Duration, was_busy: bool) {
        self.watched += elapsed;
        if was_busy {
            self.busy += elapsed;
        }
    }

    pub(crate) fn cpu(&self) -> Duration {
        self.counted.max(self.period.mul_f64(self.ticks as f64))
    }

    pub(crate) fn ticks(&self) -> u64 {
        self.ticks
    }

    pub(crate) fn share_of(&self, ticks: u64) -> f64 {
        Estimate::of(ticks, self.ticks).share
    }

    /// The part of the run in which no thread wanted a CPU, if it was long enough to tell.
    pub(crate) fn waiting(&self) -> Option<f64> {
        (self.watched >= SHORTEST_RUN).then(|| 1.0 - self.busy.div_duration_f64(self.watched))
    }

    fn ticks_in(&self, time: Duration) -> u64 {
        time.div_duration_f64(self.period) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn percents(estimate: Estimate) -> [f64; 3] {
        [estimate.low, estimate.share, estimate.high].map(|share| (share * 1000.0).round() / 10.0)
    }

    #[test]
    fn the_interval_is_the_textbooks_and_no_sample_rules_nothing_out() {
        assert_eq!(percents(Estimate::of(50, 100)), [40.4, 50.0, 59.6]);
        assert_eq!(percents(Estimate::of(0, 100)), [0.0, 0.0, 3.7]);
        assert_eq!(percents(Estimate::of(0, 0)), [0.0, 0.0, 100.0]);
    }

    #[test]
    fn time_without_samples_is_put_down_to_what_can_have_caused_it() {
        let unjudged = |sampler, timers, lost: Option<u64>| {
            let mut accounts = Accounts::new(Duration::from_secs(1));
            (0..900).for_each(|_| accounts.add_sample(None));
            lost.inspect(|&ticks| accounts.add_unjudged(Unjudged::LostSamples, ticks));
            accounts.settle(Duration::from_secs(1000), sampler, timers);
            Vec::from_iter(accounts.unjudged)
        };
        // One thread that switches often, and then many brief ones.
        assert_eq!(unjudged(Sampler::Perf, 2, None), [(Unjudged::BetweenSamples, 2)]);
        assert_eq!(unjudged(Sampler::Perf, 5000, None), [(Unjudged::BetweenSamples, 100)]);
        assert_eq!(unjudged(Sampler::Perf, 2, Some(0)), [(Unjudged::LostSamples, 100)]);
        assert_eq!(
            unjudged(Sampler::User, 2, Some(30)),
            [(Unjudged::Kernel, 70), (Unjudged::LostSamples, 30)]
        );
    }
}
