//! What the samples add up to. This is also the JSON of `--output`, whose fields only grow.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use offsetbench_report::Window;
use serde::{Deserialize, Serialize};

use crate::accounts::{Estimate, FEWEST_TICKS};
use crate::cure::{self, Cure, Environment, NoCure, Surroundings, WORTH_HAVING};
use crate::profile::{ProcessLabel, ProcessSums, Profile};
use crate::ranking::{groups, heaviest_first};
use crate::refusal::Obstacle;
use crate::sample::{ProcessKey, Sampler, Unjudged};
use crate::site::{self, NamedPlace, SlowSite};
use crate::slowness::{self, SlowPlace, Stopwatch};
use crate::stack::Symbolized;
use crate::subject::{CheckSubject, Checked};
use crate::timed_cure::TimedCure;
use crate::zones::Basis;

/// The births and deaths of threads alone can leave this much unaccounted for.
const LEAST_UNJUDGED: f64 = 0.005;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckFindings {
    pub cpu_seconds: f64,
    pub samples: u64,
    /// The share of the slow copies, in windows and beside them.
    pub in_window: Estimate,
    /// The most that ending their slowdown could gain. Absent without a sample, and for a host.
    pub speedup: Option<f64>,
    /// From 1 to `speedup`. Files that hold an estimate in `speedup` have its range here.
    pub speedup_range: Option<(f64, f64)>,
    /// The environment that helps most.
    pub cure: Option<Environment>,
    pub verified_speedup: Option<f64>,
    /// The heaviest first.
    pub sites: Vec<SlowSite>,
    /// The most promising first.
    #[serde(default)]
    pub cures: Vec<Cure>,
    pub no_cure: Option<NoCure>,
    /// Of `--verify`, one for each cure.
    pub trials: Vec<TimedCure>,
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
    /// Calls that ptrace may have cut short. Only saved findings have any.
    pub short_transfers: u64,
    /// Programs that lost their privilege under ptrace. Only saved findings have any.
    pub lost_privilege: BTreeSet<String>,
    #[serde(default)]
    pub sampler: Sampler,
    /// Why the sampler is `user`, unless that was asked for.
    pub kernel_hidden_by: Option<Obstacle>,
    pub checked: Option<Checked>,
    /// For a host: those with slow copies, the costliest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub processes: Option<Vec<ProcessFindings>>,
    #[serde(default)]
    pub lacks_jemalloc: bool,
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
        let Profile { zones, accounts, places, processes, .. } = profile;
        let ticks = accounts.ticks();
        let places = slowness::slow_places(places, &zones, ticks, stopwatch);
        let names = name(&places);
        let places = site::name(places, &names, &zones);
        let unjudged =
            accounts.unjudged.iter().map(|(&why, &ticks)| (why, accounts.share_of(ticks)));
        let mut findings = Self {
            cpu_seconds: accounts.cpu().as_secs_f64(),
            samples: accounts.samples,
            in_window: Estimate::of(places.iter().map(|place| place.slow.samples()).sum(), ticks),
            speedup: None,
            speedup_range: None,
            cure: None,
            verified_speedup: None,
            sites: site::sites(places.iter(), |samples| accounts.share_of(samples)),
            cures: Vec::new(),
            no_cure: None,
            trials: Vec::new(),
            windows: zones.windows,
            shoulders: zones.shoulders,
            windows_are: zones.basis,
            too_short: Some(ticks < FEWEST_TICKS),
            unjudged: unjudged.filter(|&(_, share)| share >= LEAST_UNJUDGED).collect(),
            waiting: surroundings.and(accounts.waiting()),
            short_transfers: 0,
            lost_privilege: BTreeSet::new(),
            sampler: Sampler::Perf,
            kernel_hidden_by: None,
            checked: None,
            processes: None,
            lacks_jemalloc: false,
        };
        match surroundings {
            Some(_) if accounts.samples == 0 => {}
            Some(surroundings) => findings.add_cures(&places, ticks, surroundings),
            None => findings.processes = Some(by_process(&places, &processes, accounts.period)),
        }
        findings
    }

    pub fn subject(&self) -> Option<&CheckSubject> {
        self.checked.as_ref().map(|checked| &checked.subject)
    }

    pub fn is_too_short(&self) -> bool {
        self.too_short.unwrap_or(self.samples < FEWEST_TICKS)
    }

    pub fn unjudged_share(&self) -> f64 {
        // An empty sum of floats is minus zero.
        self.unjudged.values().fold(0.0, |sum, share| sum + share)
    }

    /// Whether the slow copies may cost this machine enough to speak of a gain.
    pub fn has_gain(&self) -> bool {
        self.speedup.is_some_and(|speedup| speedup >= WORTH_HAVING)
    }

    /// False for saved findings whose `speedup` is an estimate.
    pub fn speedup_is_ceiling(&self) -> bool {
        self.speedup_range == self.speedup.map(|ceiling| (1.0, ceiling))
    }

    pub fn is_worth_curing(&self) -> bool {
        let speedup = self.speedup.unwrap_or(1.0);
        !self.is_too_short() && self.is_worth_having(speedup, self.in_window.share)
    }

    /// A window that was given stands for another CPU, where these copies may waste all their time.
    fn is_worth_having(&self, ceiling: f64, share: f64) -> bool {
        match self.windows_are {
            Basis::Given => (1.0 - share) * WORTH_HAVING <= 1.0,
            Basis::Measured | Basis::Noisy => ceiling >= WORTH_HAVING,
        }
    }

    fn add_cures(&mut self, places: &[NamedPlace], ticks: u64, surroundings: &Surroundings) {
        let speedup = ceiling(&Vec::from_iter(places), ticks);
        (self.speedup, self.speedup_range) = (Some(speedup), Some((1.0, speedup)));
        if !self.is_worth_curing() {
            return;
        }
        let ceiling_worth_having = |cured: &[&NamedPlace]| {
            let samples: u64 = cured.iter().map(|place| place.slow.samples()).sum();
            Some(ceiling(cured, ticks))
                .filter(|&it| self.is_worth_having(it, samples as f64 / ticks as f64))
        };
        let cures = cure::proposals(places, surroundings, ceiling_worth_having);
        let heaviest = places.iter().max_by_key(|place| place.slow.samples());
        let no_cure =
            heaviest.map(|place| NoCure::of(place, ceiling_worth_having(&[place]).is_some()));
        let is_shared = |place: &NamedPlace| cure::glibc(place).is_some_and(|it| !it.is_static);
        self.lacks_jemalloc = !surroundings.has_jemalloc
            && cures.iter().any(|cure| cure.changes_allocator)
            && places.iter().any(is_shared);
        self.no_cure = no_cure.filter(|_| cures.is_empty());
        self.cure = cures.first().map(|cure| cure.environment.clone());
        self.cures = cures;
    }
}

/// How many times faster the program would be if these copies wasted no time. One tick always stays.
fn ceiling(cured: &[&NamedPlace], ticks: u64) -> f64 {
    let wasted: f64 = cured.iter().map(|place| place.slow.wasted).sum();
    ticks as f64 / (ticks as f64 - wasted).max(1.0)
}

fn by_process(
    places: &[NamedPlace],
    processes: &HashMap<ProcessKey, ProcessSums>,
    period: Duration,
) -> Vec<ProcessFindings> {
    let findings = |places: Vec<&NamedPlace>| {
        let sums = processes.get(&places[0].slow.place.process?)?;
        let ProcessLabel { pid, name, unit } = sums.label.clone()?;
        let slow = places.iter().map(|place| place.slow.samples()).sum();
        Some(ProcessFindings {
            pid,
            name,
            unit,
            cpu_seconds: period.as_secs_f64() * sums.samples as f64,
            in_window: Estimate::of(slow, sums.samples),
            sites: site::sites(places.into_iter(), |samples| samples as f64 / sums.samples as f64),
        })
    };
    let by_process = groups(places, |place| place.slow.place.process);
    heaviest_first(by_process.into_iter().filter_map(findings), ProcessFindings::slow_seconds)
}
