//! One of glibc's thresholds, counted over a cohort on one platform.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use offsetbench_report::ThresholdAdvice::Never;
use offsetbench_report::{Size, SizeRange, ThresholdKind};

use super::advice::{ValueAdvice, ValuePoll, keep_out_of_windows};
use super::histogram::Histogram;
use super::placings::PlacingId;
use super::voices::{Backers, Voice};
use crate::cohort::runs::Index;

pub(crate) struct ThresholdCount {
    pub(crate) kind: ThresholdKind,
    pub(crate) machines: usize,
    pub(crate) networks: usize,
    /// `None` where fewer than half of the networks found a crossover.
    pub(crate) measured: Option<Crossover>,
    /// Advice is about a value, and builds differ in theirs. So each value gets its own, the
    /// largest disagreement first.
    pub(crate) values: Vec<ValueAdvice>,
}

pub(crate) struct Crossover {
    /// The median of each end, over the networks that found one.
    pub(crate) range: SizeRange,
    /// From the lowest end that any of them found, to the highest.
    pub(crate) widest: SizeRange,
    pub(crate) machines: usize,
    pub(crate) networks: usize,
}

/// Ranks how far glibc's value is from what was measured. Greater is further.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Disagreement {
    advises_change: bool,
    /// By how many times the value misses the measured range.
    factor: u64,
}

/// A count in the making, which hears one network at a time.
pub(super) struct ThresholdPoll {
    pub(super) kind: ThresholdKind,
    everyone: Backers,
    /// Those that found a crossover, and what each such network's latest run found.
    finders: Backers,
    found: Histogram<PlacingId>,
    values: BTreeMap<Option<Size>, ValuePoll>,
}

impl ThresholdPoll {
    pub(super) fn new(kind: ThresholdKind) -> Self {
        let (everyone, finders) = (Backers::default(), Backers::default());
        Self { kind, everyone, finders, found: Histogram::default(), values: BTreeMap::new() }
    }

    /// Takes the voices of one network, machine by machine, and reorders them.
    pub(super) fn add(&mut self, voices: &mut [Voice<'_>]) {
        self.everyone.add(voices.iter());
        let finders = voices.iter().filter(|voice| voice.opinion.placing.measured.is_some());
        if let Some(speaker) = self.finders.add(finders) {
            self.found.add(speaker.opinion.id);
        }
        voices.sort_by_key(Voice::current);
        for same_value in voices.chunk_by_mut(|one, next| one.current() == next.current()) {
            self.values.entry(same_value[0].current()).or_default().add(same_value, self.kind);
        }
    }

    pub(super) fn count(self, index: &Index) -> ThresholdCount {
        let (kind, measured) = (self.kind, self.crossover(index));
        let advise = |(current, poll): (_, ValuePoll)| poll.advise(index, kind, current);
        let mut values: Vec<_> = self.values.into_iter().filter_map(advise).collect();
        keep_out_of_windows(&mut values, kind);
        values
            .sort_by_key(|value| Reverse((value.disagreement(measured.as_ref()), value.networks)));
        let Backers { machines, networks } = self.everyone;
        ThresholdCount { kind, machines, networks, measured, values }
    }

    fn crossover(&self, index: &Index) -> Option<Crossover> {
        let Backers { machines, networks } = self.finders;
        if 2 * networks < self.everyone.networks {
            return None;
        }
        let firsts = self.found.of(|id| Some(index.placings.get(id).measured?.first()));
        let lasts = self.found.of(|id| Some(index.placings.get(id).measured?.last()));
        Some(Crossover {
            range: SizeRange::new(firsts.median()?, lasts.median()?),
            widest: SizeRange::new(firsts.least()?, lasts.greatest()?),
            machines,
            networks,
        })
    }
}

impl ThresholdCount {
    pub(super) fn disagreement(&self) -> Disagreement {
        let first = self.values.first();
        first.map(|value| value.disagreement(self.measured.as_ref())).unwrap_or_default()
    }
}

impl ValueAdvice {
    fn disagreement(&self, measured: Option<&Crossover>) -> Disagreement {
        let factor = match (self.current, measured) {
            _ if self.advice == Never => u64::MAX,
            (Some(Size(current)), Some(Crossover { range, .. })) => {
                let (Size(first), Size(last)) = (range.first(), range.last());
                (current / last.max(1)).max(first / current.max(1)).max(1)
            }
            _ => 0,
        };
        Disagreement { advises_change: self.advises_change(), factor }
    }
}
