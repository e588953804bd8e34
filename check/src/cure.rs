//! Environments that make a program's slow copies fast.

use std::collections::BTreeMap;

use offsetbench_report::analysis::CureSetting;
use serde::{Deserialize, Serialize};

use super::site::{NamedPlace, Path};
use super::stack::{CLibrary, GlibcBuild};

/// No cure is offered that could not make the program this many times faster.
pub(super) const WORTH_HAVING: f64 = 1.05;
const LIBRARY_FOLDERS: [&str; 4] =
    ["usr/lib/x86_64-linux-gnu", "usr/lib64", "usr/lib", "usr/local/lib"];

/// Variables to set, with their whole values.
pub type Environment = BTreeMap<Variable, String>;

/// A closed set, so that a file which `show` prints cannot put a command into the line to paste.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Variable {
    #[serde(rename = "GLIBC_TUNABLES")]
    Tunables,
    #[serde(rename = "LD_PRELOAD")]
    Preload,
}

impl Variable {
    pub(super) const ALL: [Self; 2] = [Self::Tunables, Self::Preload];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tunables => "GLIBC_TUNABLES",
            Self::Preload => "LD_PRELOAD",
        }
    }

    fn of(setting: CureSetting) -> Self {
        if setting.variable() == Self::Preload.name() { Self::Preload } else { Self::Tunables }
    }
}

/// A cure to try.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cure {
    pub environment: Environment,
    /// What ending the slowdown of the copies that it reaches could gain.
    pub speedup: SpeedupRange,
    /// What each of its settings does and costs.
    pub costs: Vec<String>,
    pub changes_allocator: bool,
}

/// It runs from 1 to the ceiling, which `likely` repeats.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct SpeedupRange {
    pub low: f64,
    pub likely: f64,
    pub high: f64,
}

impl Cure {
    fn gaining_at_most(self, ceiling: f64) -> Self {
        Self { speedup: SpeedupRange { low: 1.0, likely: ceiling, high: ceiling }, ..self }
    }

    fn with(mut self, setting: CureSetting, now: &Surroundings) -> Self {
        // Both variables are lists. Of two values for one tunable, glibc takes the later.
        let variable = Variable::of(setting);
        let list = self.environment.entry(variable).or_insert_with(|| now.value(variable).into());
        if !list.is_empty() {
            list.push(':');
        }
        list.push_str(setting.value());
        self.costs.push(setting.cost().into());
        self.changes_allocator |= matches!(setting, CureSetting::Jemalloc | CureSetting::NoMmap);
        self
    }
}

/// Why no setting is offered for the heaviest site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoCure {
    Musl,
    /// Its C library is unknown, or is a glibc without tunables.
    NoTunables,
    /// The copy is the program's own, or another library's.
    NotMemcpy,
    /// No allocator can move a buffer that is copied at many distances.
    Unsteady,
    /// They cannot show whether the distance is steady.
    TooFewSamples,
    /// No allocator can move a buffer of Go's.
    GoBuffer,
    AlreadySet,
    /// No one setting reaches enough of the slow copies.
    TooLittleGain,
}

impl NoCure {
    /// `is_worth_curing` says whether curing this place alone would gain enough.
    pub(super) fn of(place: &NamedPlace, is_worth_curing: bool) -> Self {
        match place.library {
            Some(CLibrary::Musl) => Self::Musl,
            _ if glibc(place).is_none_or(|build| build.tunable.is_none()) => Self::NoTunables,
            _ if place.is_called_by_go() && is_kernels(place) => Self::GoBuffer,
            _ if is_kernels(place) && place.has_few_samples => Self::TooFewSamples,
            _ if is_kernels(place) && place.move_by.is_none() => Self::Unsteady,
            _ if !is_kernels(place) && !place.is_memcpy => Self::NotMemcpy,
            _ if is_worth_curing => Self::AlreadySet,
            _ => Self::TooLittleGain,
        }
    }
}

/// What the program runs under now, and what is at hand.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Surroundings {
    pub(super) environment: Environment,
    pub(super) has_jemalloc: bool,
}

impl Surroundings {
    /// `root` is the root folder that the program sees.
    pub(super) fn new(root: &std::path::Path, value: impl Fn(&str) -> Option<String>) -> Self {
        let has_jemalloc = |folder| root.join(folder).join(CureSetting::Jemalloc.value()).is_file();
        let set = |variable: Variable| Some((variable, value(variable.name())?));
        let mut environment = Environment::new();
        environment.extend(Variable::ALL.into_iter().filter_map(set));
        Self { environment, has_jemalloc: LIBRARY_FOLDERS.into_iter().any(has_jemalloc) }
    }

    fn value(&self, variable: Variable) -> &str {
        self.environment.get(&variable).map_or("", String::as_str)
    }
}

/// The cures that fit these places, the most promising first. `ceiling` gives the most that curing
/// some of them could gain, if that is worth having.
pub(super) fn proposals(
    places: &[NamedPlace],
    now: &Surroundings,
    ceiling: impl Fn(&[&NamedPlace]) -> Option<f64>,
) -> Vec<Cure> {
    // The places of one kind, with the glibc of the heaviest, if curing them is worth it.
    let helped = |belongs: &dyn Fn(&NamedPlace) -> bool| {
        let members: Vec<_> =
            places.iter().filter(|it| glibc(it).is_some() && belongs(it)).collect();
        let build = glibc(members.iter().max_by_key(|place| place.slow.samples())?)?;
        ceiling(&members).map(|_| (build, members))
    };
    let (mut base, mut cured, mut proposals) = (Cure::default(), Vec::new(), Vec::new());

    let is_large = |place: &NamedPlace| place.is_memcpy && place.path == Path::NonTemporal;
    let large_too = helped(&is_large).is_some();
    if let Some((build, members)) =
        helped(&|place| place.is_memcpy && (large_too || !is_large(place)))
        && let Some(tunable) = if large_too { build.tunable_for_large_too } else { build.tunable }
        && !tunable.is_in(now.value(Variable::Tunables))
    {
        cured.extend(members);
        base = base
            .with(CureSetting::Tunable(tunable), now)
            .gaining_at_most(ceiling(&cured).unwrap_or(1.0));
        proposals.push(base.clone());
    }

    let is_movable = |place: &NamedPlace| {
        is_kernels(place) && place.move_by.is_some() && !place.is_called_by_go()
    };
    if let Some((build, members)) = helped(&is_movable)
        && !now.value(Variable::Preload).contains("jemalloc")
    {
        cured.extend(members);
        base = base.gaining_at_most(ceiling(&cured).unwrap_or(1.0));
        if build.tunable.is_some()
            && !now.value(Variable::Tunables).contains(CureSetting::NoMmap.value())
        {
            proposals.insert(0, base.clone().with(CureSetting::NoMmap, now));
        }
        if now.has_jemalloc && !build.is_static {
            proposals.insert(0, base.with(CureSetting::Jemalloc, now));
        }
    }
    proposals
}

pub(super) fn glibc(place: &NamedPlace) -> Option<GlibcBuild> {
    if let Some(CLibrary::Glibc(build)) = place.library { Some(build) } else { None }
}

fn is_kernels(place: &NamedPlace) -> bool {
    matches!(place.path, Path::Read | Path::Write)
}
