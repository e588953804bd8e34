//! A place in the program where copies were slow, with names.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use offsetbench_report::analysis::CLEARANCE;
use offsetbench_report::{Distance, SizeRange, Window};
use serde::{Deserialize, Serialize};

use super::profile::Copies;
use super::slowness::SlowPlace;
use super::stack::{CLibrary, Frame, Symbolized};
use super::zones::Zones;
use crate::ranking::{groups, heaviest_first};
use offsetbench_measure::calibration::CopyMethod;

/// A distance is steady if it has this part of a call site's time, over this many samples at least.
const STEADY: f64 = 0.8;
const SAMPLES_TO_BE_STEADY: u64 = 10;
/// The non-temporal loop's window has faded out well before this distance.
const CLEAR_OF_NON_TEMPORAL: Distance = Distance::wrapping(2048);
/// Where none of the frames is the user's own, this many tell call sites apart.
const FRAMES_WITHOUT_OWN: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Path {
    RepMovs,
    NonTemporal,
    Read,
    Write,
}

impl From<CopyMethod> for Path {
    fn from(method: CopyMethod) -> Self {
        match method {
            CopyMethod::RepMovsb | CopyMethod::RepMovsq => Self::RepMovs,
            CopyMethod::NonTemporal2Pages | CopyMethod::NonTemporal4Pages => Self::NonTemporal,
            CopyMethod::KernelRead => Self::Read,
            CopyMethod::KernelWrite => Self::Write,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SlowSite {
    pub path: Path,
    pub share: f64,
    /// The commonest of the slow distances.
    pub distance: Distance,
    /// All the slow distances that were seen.
    #[serde(default)]
    pub distances: Vec<Window>,
    /// The smallest and the largest copy, where the samples showed their sizes.
    pub sizes: Option<SizeRange>,
    /// How many bytes up to move the program's buffer, or down if negative. Absent unless the
    /// distance is steady.
    pub move_by: Option<i32>,
    /// The innermost frame first.
    pub stack: Vec<Frame>,
}

impl SlowSite {
    /// Sites with the same key are one call site, reached from different callers.
    pub fn call_site(&self) -> (Path, Vec<&Frame>) {
        call_site(self.path, &self.stack)
    }
}

fn call_site(path: Path, stack: &[Frame]) -> (Path, Vec<&Frame>) {
    match stack.iter().find(|frame| frame.is_own()) {
        Some(own) => (path, vec![own]),
        None => (path, stack.iter().take(FRAMES_WITHOUT_OWN).collect()),
    }
}

/// A slow place, and what the program's files say of it.
pub(super) struct NamedPlace {
    pub(super) slow: SlowPlace,
    pub(super) path: Path,
    pub(super) library: Option<CLibrary>,
    /// Whether the copy is glibc's `memcpy`.
    pub(super) is_memcpy: bool,
    /// Given where its call site's distance is steady.
    pub(super) move_by: Option<i32>,
    /// Whether its call site has too few samples to tell that.
    pub(super) has_few_samples: bool,
    stack: Vec<Frame>,
}

pub(super) fn name(places: Vec<SlowPlace>, names: &Symbolized, zones: &Zones) -> Vec<NamedPlace> {
    let mut places: Vec<_> = places.into_iter().map(|slow| NamedPlace::of(slow, names)).collect();
    let call_sites = copies_of_call_sites(&places);
    for (place, copies) in places.iter_mut().zip(call_sites) {
        let steady = copies.steady_distance.filter(|at| place.slow.slow.contains_key(at));
        place.move_by = steady.and_then(|steady| move_from(steady, place.path, zones));
        place.has_few_samples = copies.samples < SAMPLES_TO_BE_STEADY;
    }
    places
}

/// All the copies of one call site, from whichever callers.
struct CallSiteCopies {
    samples: u64,
    steady_distance: Option<Distance>,
}

/// For each place, those of its call site.
fn copies_of_call_sites(places: &[NamedPlace]) -> Vec<CallSiteCopies> {
    let mut call_sites: HashMap<_, Copies> = HashMap::new();
    for place in places {
        call_sites.entry(place.call_site()).or_default().merge(&place.slow.copies);
    }
    let copies = places.iter().map(|place| &call_sites[&place.call_site()]);
    let sum_up = |copies: &Copies| CallSiteCopies {
        samples: copies.samples,
        steady_distance: steady_distance(copies),
    };
    copies.map(sum_up).collect()
}

impl NamedPlace {
    fn of(slow: SlowPlace, names: &Symbolized) -> Self {
        let (method, caller) = (slow.place.method, &slow.place.caller);
        let frames = caller.stack.iter().filter_map(|location| names.frames.get(location));
        let mut stack: Vec<Frame> = frames.flatten().cloned().collect();
        stack.dedup_by(|outer, inner| outer == inner && *outer == Frame::default());
        let library = caller.linkage.and_then(|linkage| names.libraries.get(&linkage)).copied();
        // glibc's other uses of `rep movs` are the compiler's, and move wider elements.
        let is_memcpy = (method == CopyMethod::RepMovsb || method.is_non_temporal())
            && stack.first().is_some_and(|innermost| is_in_glibcs_memcpy(innermost, library));
        if is_memcpy {
            // The variant that glibc chose for this CPU has a name only in its debug symbols.
            stack[0].function = Some("memmove".into());
        }
        Self {
            path: method.into(),
            slow,
            library,
            is_memcpy,
            move_by: None,
            has_few_samples: false,
            stack,
        }
    }

    /// Go makes its own system calls, with buffers that do not come from `malloc`.
    pub(super) fn is_called_by_go(&self) -> bool {
        self.stack.first().is_some_and(Frame::is_go)
    }

    fn call_site(&self) -> impl Hash + Eq + use<'_> {
        (self.slow.place.process, call_site(self.path, &self.stack))
    }
}

fn is_in_glibcs_memcpy(frame: &Frame, library: Option<CLibrary>) -> bool {
    match library {
        Some(CLibrary::Glibc(build)) if build.is_static => {
            let is_memcpy = |name: &String| name.contains("memmove") || name.contains("memcpy");
            frame.function.as_ref().is_some_and(is_memcpy)
        }
        Some(CLibrary::Glibc(_)) => {
            let is_libc = |name: &String| name == "libc.so.6" || name.starts_with("libc-2.");
            frame.object.as_ref().is_some_and(is_libc)
        }
        Some(CLibrary::Musl) | None => false,
    }
}

fn commonest(counts: &BTreeMap<Distance, u64>) -> Option<(Distance, u64)> {
    counts
        .iter()
        .map(|(&distance, &samples)| (distance, samples))
        .max_by_key(|&(_, samples)| samples)
}

/// To move a buffer that is copied at many distances would only make others of them slow.
fn steady_distance(copies: &Copies) -> Option<Distance> {
    let (distance, samples) = commonest(&copies.by_distance)?;
    (copies.samples >= SAMPLES_TO_BE_STEADY && samples as f64 >= copies.samples as f64 * STEADY)
        .then_some(distance)
}

/// `None` if no distance is clear.
fn move_from(distance: Distance, path: Path, zones: &Zones) -> Option<i32> {
    let mut slow = [zones.windows.as_slice(), &zones.shoulders].concat();
    slow.push(Window::new(distance, distance));
    let from = if path == Path::NonTemporal { CLEAR_OF_NON_TEMPORAL } else { distance };
    let bytes = next_clear(&slow, from)?.plus(-(distance.index() as i64)).index() as i32;
    // A write's buffer is the source, so the distance grows as it moves down.
    Some(if path == Path::Write { -bytes } else { bytes })
}

/// The first distance from `from` on that starts a cache line and is well clear of all that is `slow`.
fn next_clear(slow: &[Window], from: Distance) -> Option<Distance> {
    let first = Distance::wrapping(from.index().next_multiple_of(CLEARANCE) as i64);
    let mut lines = (0..Distance::COUNT as i64).step_by(CLEARANCE).map(|step| first.plus(step));
    let is_clear =
        |line: &Distance| slow.iter().all(|range| !range.widened(CLEARANCE).contains(*line));
    lines.find(is_clear)
}

/// Places that differ only in their addresses are one site. The heaviest comes first.
pub(super) fn sites<'a>(
    places: impl Iterator<Item = &'a NamedPlace>,
    share_of: impl Fn(u64) -> f64,
) -> Vec<SlowSite> {
    let site = |places: Vec<&NamedPlace>| {
        let mut counts: BTreeMap<Distance, u64> = BTreeMap::new();
        for (&distance, &samples) in places.iter().flat_map(|place| &place.slow.slow) {
            *counts.entry(distance).or_default() += samples;
        }
        let mut all = Copies::default();
        places.iter().for_each(|place| all.merge(&place.slow.copies));
        let heaviest = places.iter().max_by_key(|place| place.slow.samples())?;
        Some(SlowSite {
            path: heaviest.path,
            share: share_of(counts.values().sum()),
            distance: commonest(&counts)?.0,
            sizes: all.sizes(),
            move_by: heaviest.move_by,
            distances: runs(counts.into_keys()),
            stack: heaviest.stack.clone(),
        })
    };
    let by_stack = groups(places, |&place| (place.path, &place.stack));
    heaviest_first(by_stack.into_iter().filter_map(site), |site| site.share)
}

/// Joins ascending distances into runs of adjacent ones.
fn runs(distances: impl IntoIterator<Item = Distance>) -> Vec<Window> {
    let mut runs: Vec<Window> = Vec::new();
    for distance in distances {
        match runs.last_mut() {
            Some(run) if run.last().plus(1) == distance => {
                *run = Window::new(run.first(), distance)
            }
            _ => runs.push(Window::new(distance, distance)),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_is_sent_to_a_cache_line_well_past_the_window_and_its_shoulder() {
        let window = |first, last| Window::new(Distance::wrapping(first), Distance::wrapping(last));
        let slow = [window(1, 15), window(16, 70)];
        assert_eq!(next_clear(&slow[..1], Distance::wrapping(8)).unwrap().index(), 128);
        assert_eq!(next_clear(&slow, Distance::wrapping(8)).unwrap().index(), 192);
    }
}
