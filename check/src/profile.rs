//! Sums samples by where they were taken. Its size is bounded, however long the sampling lasts.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use libc::pid_t;
use offsetbench_report::Distance;
use offsetbench_report::analysis::Zone;

use super::accounts::Accounts;
use super::gauge::Zones;
use super::sample::{Activity, Copying, ProcessKey, Sample, Weight};
use super::stack::Caller;
use super::threads::Threads;
use crate::ranking::heaviest_first;
use offsetbench_measure::calibration::{CopyKind, CopyMethod};

/// Past either of these, the lighter places lose their stacks and become one.
const MOST_PLACES: usize = 4096;
const MOST_DISTANCES: usize = 1 << 17;

#[derive(Default)]
pub(super) struct Profile {
    pub(super) zones: Zones,
    pub(super) accounts: Accounts,
    /// Empty for a host, for which no gain is predicted.
    pub(super) threads: Threads,
    pub(super) places: HashMap<Place, Copies>,
    pub(super) processes: HashMap<ProcessKey, ProcessSums>,
    /// How many distances all places hold together.
    distances: usize,
    cpu_of_suspects: Duration,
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
    pub(super) by_distance: BTreeMap<Distance, Duration>,
    pub(super) cpu: Duration,
    pub(super) ticks: f64,
    /// The part of `cpu` that went to copies into fresh pages.
    cpu_fresh: Duration,
    largest_file: u64,
    /// Each copy's size times its seconds, for the mean.
    byte_seconds: f64,
    /// The lowest and the highest in the program's memory.
    addresses: Option<(u64, u64)>,
}

#[derive(Default)]
pub(super) struct ProcessSums {
    /// Known once it has been found copying.
    pub(super) label: Option<ProcessLabel>,
    pub(super) cpu: Duration,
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
    pub(super) fn new(zones: Zones) -> Self {
        Self { zones, ..Self::default() }
    }

    pub(super) fn add(&mut self, Sample { process, thread, mut weight, activity, caller }: Sample) {
        let is_suspect = matches!(&activity, Activity::Copying(copy) if self.is_suspect(copy));
        if let Some(process) = process {
            let sums = self.processes.entry(process).or_default();
            sums.cpu += weight.cpu;
            sums.samples += 1;
        } else {
            self.threads.add(thread, weight.cpu, is_suspect);
        }
        let copying = match activity {
            Activity::Unjudged(reason) => return self.accounts.add_unjudged(reason, weight),
            Activity::Other => return self.accounts.add_sample(weight),
            Activity::Copying(copying) => copying,
        };
        if is_suspect {
            // The displaced time was probably spent like this. That is a fair guess, but too weak
            // to clear a program, so beside any other sample it counts as unjudged.
            weight = weight.with_displaced();
            self.cpu_of_suspects += weight.cpu;
        }
        self.accounts.add_sample(weight);
        if weight.cpu.is_zero() {
            return;
        }
        let copies =
            self.places.entry(Place { method: copying.method, process, caller }).or_default();
        self.distances += usize::from(!copies.by_distance.contains_key(&copying.distance));
        copies.merge(&Copies::of(&copying, weight));
        if self.places.len() > MOST_PLACES || self.distances > MOST_DISTANCES {
            self.keep_heaviest_places();
        }
    }

    /// The non-temporal loop has a window of its own, which is measured only if a program uses it.
    pub(super) fn is_suspect(&self, copying: &Copying) -> bool {
        copying.method.is_non_temporal() || self.zones.of(copying.distance) != Zone::Clear
    }

    /// Of the CPU time, in copies that may be slow.
    pub(super) fn share_so_far(&self) -> f64 {
        self.accounts.share_of(self.cpu_of_suspects)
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
        let places = heaviest_first(self.places.drain(), |(_, copies)| copies.cpu.as_secs_f64());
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
    fn of(copying: &Copying, Weight { cpu, ticks, .. }: Weight) -> Self {
        let mut by_distance = BTreeMap::new();
        by_distance.insert(copying.distance, cpu);
        Self {
            by_distance,
            cpu,
            ticks,
            cpu_fresh: if copying.fresh { cpu } else { Duration::ZERO },
            largest_file: copying.file_bytes,
            byte_seconds: copying.bytes as f64 * cpu.as_secs_f64(),
            addresses: Some((copying.address, copying.address)),
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (&distance, &cpu) in &other.by_distance {
            *self.by_distance.entry(distance).or_default() += cpu;
        }
        self.cpu += other.cpu;
        self.ticks += other.ticks;
        self.cpu_fresh += other.cpu_fresh;
        self.largest_file = self.largest_file.max(other.largest_file);
        self.byte_seconds += other.byte_seconds;
        let both = self.addresses.into_iter().chain(other.addresses);
        self.addresses = both.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }

    /// What most of these copies are like.
    pub(super) fn kind(&self, method: CopyMethod) -> CopyKind {
        let bytes = (self.byte_seconds / self.cpu.as_secs_f64()) as u64;
        let reach = self.addresses.map_or(0, |(lowest, highest)| highest - lowest);
        CopyKind::new(method, bytes, self.largest_file, reach, self.cpu_fresh * 2 > self.cpu)
    }
}
