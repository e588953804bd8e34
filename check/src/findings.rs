//! What the samples add up to. This is also the JSON of `--output`, whose fields only grow.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use offsetbench_report::Window;
use serde::{Deserialize, Serialize};

use super::accounts::{Accounts, Estimate};
use super::checker::Sampler;
use super::cure::{self, Environment, NoCure, OfferedCure, Surroundings};
use super::gauge::Basis;
use super::pricing::{self, SlowPlace, Spread, Stopwatch};
use super::profile::{ProcessLabel, ProcessSums, Profile};
use super::sample::{ProcessKey, Unjudged};
use super::site::{self, NamedPlace, SlowSite};
use super::speedup::speedup;
use super::stack::Symbolized;
use super::subject::Checked;
use super::threads::Threads;
use super::trial::Trial;
use crate::ranking::{groups, heaviest_first};

/// The births and deaths of threads alone can leave this much unaccounted for.
const LEAST_UNJUDGED: f64 = 0.005;
/// A cure for a smaller share of the CPU time is not worth what it costs elsewhere.
const WORTH_CURING: f64 = 0.01;
/// A smaller gain is within the noise of any timing.
const WORTH_HAVING: f64 = 1.02;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckFindings {
    pub cpu_seconds: f64,
    pub samples: u64,
    /// The share of the slow copies, in windows and beside them.
    pub in_window: Estimate,
    /// Of the whole run, if every slow copy were moved. Absent without a sample, and for a host.
    pub speedup: Option<f64>,
    /// The lowest and the highest that it may be.
    pub speedup_range: Option<(f64, f64)>,
    /// The environment that helps most.
    pub cure: Option<Environment>,
    pub verified_speedup: Option<f64>,
    /// The heaviest first.
    pub sites: Vec<SlowSite>,
    /// The most promising first.
    #[serde(default)]
    pub cures: Vec<OfferedCure>,
    pub no_cure: Option<NoCure>,
    /// Of `--verify`, one for each cure.
    pub trials: Vec<Trial>,
    pub windows: Vec<Window>,
    #[serde(default)]
    pub shoulders: Vec<Window>,
    pub windows_are: Basis,
    /// Absent only in files from before it was recorded, as `checked` is.
    too_short: Option<bool>,
    /// Shares of the CPU time.
    pub unjudged: BTreeMap<Unjudged, f64>,
    /// The part of the run in which no thread wanted a CPU.
    pub waiting: Option<f64>,
    /// Calls that tracing may have cut short, and that could not be carried on.
    pub short_transfers: u64,
    /// Programs that ran without the privilege that their file grants.
    pub lost_privilege: BTreeSet<String>,
    #[serde(default)]
    pub sampler: Sampler,
    pub checked: Option<Checked>,
    /// For a host: those with slow copies, the costliest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub processes: Option<Vec<ProcessFindings>>,
    #[serde(skip)]
    pub lacks_jemalloc: bool,
    #[serde(skip)]
    pub tracer_stays: bool,
}

/// Its shares are of its own CPU time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProcessFindings {
    pub pid: i32,
    pub name: String,
    pub unit: Option<String>,
    pub cpu_seconds: f64,
    pub in_window: Estimate,
    pub sites: Vec<SlowSite>,
}

impl ProcessFindings {
    pub fn slow_seconds(&self) -> f64 {
        self.cpu_seconds * self.in_window.share
    }
}

impl CheckFindings {
    /// A host has no `surroundings`, and gets its processes in place of gains and cures.
    pub(super) fn of(
        profile: Profile,
        surroundings: Option<&Surroundings>,
        stopwatch: &mut Stopwatch<'_>,
        name: impl FnOnce(&[SlowPlace]) -> Symbolized,
    ) -> Self {
        let Profile { zones, accounts, threads, places, processes, .. } = profile;
        let mut places = pricing::slow_places(places, &zones, accounts.weighed(), stopwatch);
        if surroundings.is_some() {
            pricing::price(&mut places, &zones, stopwatch);
        }
        let names = name(&places);
        let places = site::name(places, &names, &zones);
        let mut unjudged = BTreeMap::new();
        unjudged.extend(
            accounts.unjudged.iter().map(|(&reason, &cpu)| (reason, accounts.share_of(cpu))),
        );
        unjudged.retain(|_, share| *share >= LEAST_UNJUDGED);
        let mut findings = Self {
            cpu_seconds: accounts.cpu.as_secs_f64(),
            samples: accounts.samples,
            in_window: accounts.estimate(places.iter().map(|place| place.slow.cpu()).sum()),
            speedup: None,
            speedup_range: None,
            cure: None,
            verified_speedup: None,
            sites: site::sites(places.iter(), |cpu| accounts.share_of(cpu)),
            cures: Vec::new(),
            no_cure: None,
            trials: Vec::new(),
            windows: zones.windows,
            shoulders: zones.shoulders,
            windows_are: zones.basis,
            too_short: Some(accounts.is_too_short()),
            unjudged,
            waiting: surroundings.and(accounts.waiting()),
            short_transfers: accounts.short_transfers,
            lost_privilege: accounts.lost_privilege.clone(),
            sampler: Sampler::default(),
            checked: None,
            processes: None,
            lacks_jemalloc: false,
            tracer_stays: accounts.tracer_stays,
        };
        match surroundings {
            Some(surroundings) => findings.add_cures(&places, &accounts, &threads, surroundings),
            None => findings.processes = Some(by_process(&places, &processes)),
        }
        findings
    }

    pub fn is_too_short(&self) -> bool {
        self.too_short.unwrap_or(Accounts::are_too_few(self.samples as f64))
    }

    pub fn unjudged_share(&self) -> f64 {
        // An empty sum of floats is minus zero.
        self.unjudged.values().fold(0.0, |sum, share| sum + share)
    }

    /// Whether the slow copies cost this machine enough to speak of a gain.
    pub fn has_gain(&self) -> bool {
        self.speedup.is_some_and(|speedup| speedup >= WORTH_HAVING)
    }

    /// A window that was given stands for another CPU, where a cure may help though it does not here.
    pub fn is_worth_curing(&self) -> bool {
        let helps = self.has_gain() || self.windows_are == Basis::Given;
        helps && self.in_window.share >= WORTH_CURING && !self.is_too_short()
    }

    fn add_cures(
        &mut self,
        places: &[NamedPlace],
        accounts: &Accounts,
        threads: &Threads,
        surroundings: &Surroundings,
    ) {
        if accounts.samples == 0 {
            return;
        }
        let in_window = self.in_window;
        let speedup = |saved| speedup(saved, in_window, accounts, threads);
        let saved = places.iter().map(|place| place.slow.savings.by_moving);
        let whole = speedup(saved.fold(Spread::default(), Spread::plus));
        (self.speedup, self.speedup_range) = (Some(whole.likely), Some((whole.low, whole.high)));
        if !self.is_worth_curing() {
            return;
        }
        let least = accounts.weighed().mul_f64(WORTH_CURING);
        self.cures = cure::proposals(places, surroundings, least, speedup);
        self.cure = self.cures.first().map(|cure| cure.environment.clone());
        let heaviest = places.iter().max_by_key(|place| place.slow.cpu());
        self.no_cure = heaviest.filter(|_| self.cures.is_empty()).map(NoCure::of);
        let is_shared = |place: &NamedPlace| cure::glibc(place).is_some_and(|it| !it.is_static);
        self.lacks_jemalloc = !surroundings.has_jemalloc
            && self.cures.iter().any(|cure| cure.changes_allocator)
            && places.iter().any(is_shared);
    }
}

fn by_process(
    places: &[NamedPlace],
    processes: &HashMap<ProcessKey, ProcessSums>,
) -> Vec<ProcessFindings> {
    let findings = |places: Vec<&NamedPlace>| {
        let sums = processes.get(&places[0].slow.place.process?)?;
        let ProcessLabel { pid, name, unit } = sums.label.clone()?;
        let share_of = |cpu: Duration| cpu.div_duration_f64(sums.cpu);
        let share = share_of(places.iter().map(|place| place.slow.cpu()).sum());
        Some(ProcessFindings {
            pid,
            name,
            unit,
            cpu_seconds: sums.cpu.as_secs_f64(),
            in_window: Estimate::from_samples(share, sums.samples as f64),
            sites: site::sites(places.into_iter(), share_of),
        })
    };
    let by_process = groups(places, |place| place.slow.place.process);
    heaviest_first(by_process.into_iter().filter_map(findings), ProcessFindings::slow_seconds)
}
