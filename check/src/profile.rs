//! Sums samples by where they were taken. Its size is bounded, however long the sampling lasts.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use libc::pid_t;
use offsetbench_measure::calibration::{CopyKind, CopyMethod};
use offsetbench_report::analysis::Zone;
use offsetbench_report::{Distance, Size, SizeRange};

use crate::accounts::Accounts;
use crate::ranking::heaviest_first;
use crate::sample::{Activity, Copying, Length, ProcessKey, Sample};
use crate::stack::Caller;
use crate::zones::Zones;

/// Past either of these, the lighter places lose their stacks and become one.
const MOST_PLACES: usize = 4096;
const MOST_DISTANCES: usize = 1 << 17;

pub(super) struct Profile {
    pub(super) zones: Zones,
    pub(super) accounts: Accounts,
    pub(super) places: HashMap<Place, Copies>,
    pub(super) processes: HashMap<ProcessKey, ProcessSums>,
    /// How many distances all places hold together.
    distances: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) method: CopyMethod,
    pub(super) process: Option<ProcessKey>,
    pub(super) caller: Caller,
}

/// The copies of one place, slow or not.
#[derive(Clone, Default)]
pub(super) struct Copies {
    /// The samples at each distance, and at all of them.
    pub(super) by_distance: BTreeMap<Distance, u64>,
    pub(super) samples: u64,
    /// The sum of the samples' sizes, for their mean.
    bytes: u64,
    /// The smallest and the largest size, of the samples that showed one, and how many did.
    sizes: Option<SizeRange>,
    samples_with_size: u64,
}

#[derive(Default)]
pub(super) struct ProcessSums {
    /// Known once it has been found copying.
    pub(super) label: Option<ProcessLabel>,
    pub(super) samples: u64,
    has_ended: bool,
}

#[derive(Clone)]
pub(super) struct ProcessLabel {
    pub(super) pid: pid_t,
    pub(super) name: String,
    pub(super) unit: Option<String>,
}

impl Profile {
    pub(super) fn new(zones: Zones, period: Duration) -> Self {
        let (places, processes) = Default::default();
        Self { zones, accounts: Accounts::new(period), places, processes, distances: 0 }
    }

    pub(super) fn add(&mut self, Sample { process, activity, caller }: Sample) {
        if let Some(process) = process {
            self.processes.entry(process).or_default().samples += 1;
        }
        let copying = match activity {
            Activity::Unjudged(reason) => return self.accounts.add_sample(Some(reason)),
            Activity::Other => return self.accounts.add_sample(None),
            Activity::Copying(copying) => copying,
        };
        self.accounts.add_sample(None);
        let copies =
            self.places.entry(Place { method: copying.method, process, caller }).or_default();
        self.distances += usize::from(!copies.by_distance.contains_key(&copying.distance));
        copies.merge(&Copies::of(&copying));
        if self.places.len() > MOST_PLACES || self.distances > MOST_DISTANCES {
            self.keep_heaviest_places();
        }
    }

    /// The non-temporal loop has a window of its own, which is measured only if a program uses it.
    pub(super) fn is_suspect(&self, copying: &Copying) -> bool {
        copying.method.is_non_temporal() || self.zones.of(copying.distance) != Zone::Clear
    }

    pub(super) fn label(&mut self, process: ProcessKey, label: impl FnOnce() -> ProcessLabel) {
        self.processes.entry(process).or_default().label.get_or_insert_with(label);
    }

    pub(super) fn note_end_of(&mut self, process: ProcessKey) {
        match self.processes.get_mut(&process) {
            Some(sums) if sums.label.is_some() => sums.has_ended = true,
            _ => drop(self.processes.remove(&process)),
        }
    }

    fn keep_heaviest_places(&mut self) {
        let places = heaviest_first(self.places.drain(), |(_, copies)| copies.samples as f64);
        let mut distances = 0;
        for (index, (place, copies)) in places.into_iter().enumerate() {
            distances += copies.by_distance.len();
            let place = match index < MOST_PLACES / 2 && distances < MOST_DISTANCES / 2 {
                true => place,
                false => Place { method: place.method, process: None, caller: Caller::default() },
            };
            self.places.entry(place).or_default().merge(&copies);
        }
        self.distances = self.places.values().map(|copies| copies.by_distance.len()).sum();
        let copying: HashSet<_> = self.places.keys().filter_map(|place| place.process).collect();
        self.processes.retain(|process, sums| !sums.has_ended || copying.contains(process));
    }
}

impl Copies {
    fn of(copying: &Copying) -> Self {
        let (bytes, size) = match copying.length {
            Length::Whole(bytes) => (bytes, Some(Size(bytes))),
            // On average, a sample finds a copy half done.
            Length::Left(bytes) => (bytes.saturating_mul(2), None),
        };
        Self {
            by_distance: [(copying.distance, 1)].into(),
            samples: 1,
            bytes,
            sizes: size.map(|size| SizeRange::new(size, size)),
            samples_with_size: size.is_some().into(),
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (&distance, &samples) in &other.by_distance {
            *self.by_distance.entry(distance).or_default() += samples;
        }
        self.samples += other.samples;
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.sizes = span(self.sizes.into_iter().chain(other.sizes));
        self.samples_with_size += other.samples_with_size;
    }

    /// What most of these copies are like.
    pub(super) fn kind(&self, method: CopyMethod) -> CopyKind {
        CopyKind::new(method, self.bytes / self.samples)
    }

    /// Absent unless most samples showed a size. A few may seem to by chance.
    pub(super) fn sizes(&self) -> Option<SizeRange> {
        self.sizes.filter(|_| self.samples_with_size * 2 > self.samples)
    }
}

/// From the smallest size in any of these ranges to the largest.
pub fn span(ranges: impl Iterator<Item = SizeRange>) -> Option<SizeRange> {
    ranges.reduce(|a, b| SizeRange::new(a.first().min(b.first()), a.last().max(b.last())))
}
