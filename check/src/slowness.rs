//! Which of the copies that were seen are slow on this machine, and how slow.

use std::collections::{BTreeMap, HashMap};

use offsetbench_measure::calibration::{CopyKind, CopyMethod};
use offsetbench_report::Distance;
use offsetbench_report::analysis::{CLEAN_UP_TO, Zone};

use crate::profile::{Copies, Place};
use crate::ranking::heaviest_first;
use crate::zones::{Basis, Zones};

/// In a window, any slowdown counts that timing can tell from none.
const MEASURABLE: f64 = 1.1;
/// A distance that the sweep found clear is timed only if it has this share of the CPU time.
const WORTH_TIMING: f64 = 0.01;

/// Gives the slowdown of one kind of copy at a distance, for as long as there is time to measure.
pub(crate) type Stopwatch<'a> = dyn FnMut(CopyKind, Distance) -> Option<f64> + 'a;

pub(crate) struct SlowPlace {
    pub(crate) place: Place,
    pub(crate) copies: Copies,
    /// The samples at the slow ones among its distances.
    pub(crate) slow: BTreeMap<Distance, u64>,
    /// How many of those samples these copies would not have taken at full speed, at most.
    pub(crate) wasted: f64,
}

impl SlowPlace {
    pub(crate) fn samples(&self) -> u64 {
        self.slow.values().sum()
    }
}

/// The places with slow copies. `ticks` is all the CPU time.
pub(crate) fn slow_places(
    places: HashMap<Place, Copies>,
    zones: &Zones,
    ticks: u64,
    stopwatch: &mut Stopwatch<'_>,
) -> Vec<SlowPlace> {
    let slowdowns = Slowdowns::measure(&places, zones, ticks, stopwatch);
    let judged = places.into_iter().map(|(place, copies)| slowdowns.judge(place, copies));
    let (fast, mut slow): (Vec<_>, Vec<_>) = judged.partition(|place| place.slow.is_empty());
    for place in &fast {
        add_to_its_call(place, &mut slow);
    }
    slow
}

/// glibc's `memcpy` has two `rep movsb`, and chooses by the distance. The fast copies at the one
/// belong to the slow call at the other, and show that its distance is not steady.
fn add_to_its_call(fast: &SlowPlace, slow: &mut [SlowPlace]) {
    let Place { method, process, caller } = &fast.place;
    if *method != CopyMethod::RepMovsb || caller.stack.len() < 2 {
        return;
    }
    let is_same_call = |other: &Place| {
        (other.method, other.process) == (*method, *process)
            && other.caller.stack.get(1..) == caller.stack.get(1..)
    };
    if let Some(call) = slow.iter_mut().find(|other| is_same_call(&other.place)) {
        call.copies.merge(&fast.copies);
    }
}

struct Slowdowns<'a> {
    zones: &'a Zones,
    timed: HashMap<(CopyKind, Distance), f64>,
}

impl<'a> Slowdowns<'a> {
    /// Times the commonest copies first, since the stopwatch may run out.
    fn measure(
        places: &HashMap<Place, Copies>,
        zones: &'a Zones,
        ticks: u64,
        stopwatch: &mut Stopwatch<'_>,
    ) -> Self {
        let mut cases: HashMap<(CopyKind, Distance), u64> = HashMap::new();
        for (place, copies) in places {
            for (&distance, &samples) in &copies.by_distance {
                *cases.entry((copies.kind(place.method), distance)).or_default() += samples;
            }
        }
        let mut timed = HashMap::new();
        for ((kind, distance), samples) in heaviest_first(cases, |&(_, samples)| samples as f64) {
            let is_heavy =
                !zones.windows.is_empty() && samples as f64 >= ticks as f64 * WORTH_TIMING;
            let may_be_slow_anywhere =
                zones.basis != Basis::Given && (is_heavy || kind.method.is_non_temporal());
            if (may_be_slow_anywhere || zones.of(distance) != Zone::Clear)
                && let Some(slowdown) = stopwatch(kind, distance)
            {
                timed.insert((kind, distance), slowdown);
            }
        }
        Self { zones, timed }
    }

    fn judge(&self, place: Place, copies: Copies) -> SlowPlace {
        let kind = copies.kind(place.method);
        let mut slow = copies.by_distance.clone();
        slow.retain(|&distance, _| self.is_slow(kind, distance));
        // A copy that could not be timed may have wasted all of its time.
        let wasted_part = |distance| {
            self.of(kind, distance).map_or(1.0, |slowdown| 1.0 - slowdown.max(1.0).recip())
        };
        let wasted =
            slow.iter().map(|(&distance, &samples)| samples as f64 * wasted_part(distance)).sum();
        SlowPlace { place, copies, slow, wasted }
    }

    fn is_slow(&self, kind: CopyKind, distance: Distance) -> bool {
        let zone = self.zones.of(distance);
        match self.of(kind, distance).filter(|_| self.zones.basis != Basis::Given) {
            Some(slowdown) if zone == Zone::Window && !kind.method.is_non_temporal() => {
                slowdown > MEASURABLE
            }
            Some(slowdown) => slowdown > CLEAN_UP_TO,
            None => zone != Zone::Clear,
        }
    }

    fn of(&self, kind: CopyKind, distance: Distance) -> Option<f64> {
        if !kind.method.is_non_temporal() {
            return self.timed.get(&(kind, distance)).copied();
        }
        // That loop's window is wide and fades out slowly, so the nearest timing stands in.
        let timings = self.timed.iter().filter(|((other, _), _)| *other == kind);
        let nearest =
            timings.min_by_key(|((_, other), _)| other.index().abs_diff(distance.index()));
        nearest.map(|(_, &slowdown)| slowdown)
    }
}
