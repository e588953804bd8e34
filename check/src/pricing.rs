//! Which of the copies that were seen are slow on this machine, and what each cure would save.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::time::Duration;

use offsetbench_report::Distance;
use offsetbench_report::analysis::{CLEAN_UP_TO, Zone};
use serde::{Deserialize, Serialize};

use super::gauge::{Basis, Zones};
use super::profile::{Copies, Place};
use crate::ranking::heaviest_first;
use offsetbench_measure::calibration::{Baseline, CopyKind, CopyMethod};

/// In a window, any slowdown counts that timing can tell from none.
const MEASURABLE: f64 = 1.1;
/// A distance that the sweep found clear is timed only if it has this share of the CPU time.
const WORTH_JUDGING: f64 = 0.01;
/// A kind with less of the slow time than this is priced like the heaviest one of its method.
const WORTH_PRICING: f64 = 0.03;
/// Fetching data from memory takes up to this many times as long as a fast non-temporal copy of it.
const READING_BACK: f64 = 2.0;

/// Times one kind of copy at a distance against another way to make it, if it still can.
pub(super) type Stopwatch<'a> = dyn FnMut(CopyKind, Distance, Baseline) -> Option<f64> + 'a;

/// A prediction, and how far off it may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub low: f64,
    pub likely: f64,
    pub high: f64,
}

impl Spread {
    pub(super) fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self { low: change(self.low), likely: change(self.likely), high: change(self.high) }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        let (low, high) = (self.low + other.low, self.high + other.high);
        Self { low, likely: self.likely + other.likely, high }
    }
}

/// What each kind of cure would save: seconds of a place's, or parts of a copy's time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Savings {
    pub(super) by_moving: Spread,
    pub(super) by_vector_loop: Spread,
}

pub(super) struct SlowPlace {
    pub(super) place: Place,
    pub(super) copies: Copies,
    /// The slow ones among its distances.
    pub(super) slow: BTreeMap<Distance, Duration>,
    pub(super) savings: Savings,
}

impl SlowPlace {
    pub(super) fn cpu(&self) -> Duration {
        self.slow.values().sum()
    }

    fn kind(&self) -> CopyKind {
        self.copies.kind(self.place.method)
    }
}

/// The places with slow copies. `cpu` is all the CPU time.
pub(super) fn slow_places(
    places: impl IntoIterator<Item = (Place, Copies)>,
    zones: &Zones,
    cpu: Duration,
    stopwatch: &mut Stopwatch<'_>,
) -> Vec<SlowPlace> {
    let suspect = |(place, copies): (Place, Copies)| SlowPlace {
        place,
        slow: copies.by_distance.clone(),
        copies,
        savings: Savings::default(),
    };
    let mut places: Vec<_> = places.into_iter().map(suspect).collect();
    let mut verdicts = SlowCopies { zones, timed: HashMap::new() };
    if zones.basis != Basis::Given {
        let cases = time_by(&places, |place, distance| (place.kind().in_cache(), distance));
        for ((kind, distance), time) in cases {
            let is_heavy = !zones.windows.is_empty() && time >= cpu.mul_f64(WORTH_JUDGING);
            if is_heavy || kind.method.is_non_temporal() || zones.of(distance) != Zone::Clear {
                verdicts.time(kind, distance, stopwatch);
            }
        }
    }
    for place in &mut places {
        let kind = place.kind().in_cache();
        place.slow.retain(|&distance, _| verdicts.is_slow(kind, distance));
    }
    let (fast, mut slow): (Vec<_>, Vec<_>) = places.into_iter().partition(|it| it.slow.is_empty());
    for place in &fast {
        add_to_its_call(place, &mut slow);
    }
    slow
}

/// glibc's `memcpy` has two `rep movsb`, and chooses by the distance. The fast copies at the one
/// belong to the slow call at the other: they show that it is unsteady, and a tunable changes them.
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

struct SlowCopies<'a> {
    zones: &'a Zones,
    timed: HashMap<(CopyKind, Distance), bool>,
}

impl SlowCopies<'_> {
    fn time(&mut self, kind: CopyKind, distance: Distance, stopwatch: &mut Stopwatch<'_>) {
        let is_in_window =
            !kind.method.is_non_temporal() && self.zones.of(distance) == Zone::Window;
        if let Some(slowdown) = stopwatch(kind, distance, Baseline::Slowdown) {
            let limit = if is_in_window { MEASURABLE } else { CLEAN_UP_TO };
            self.timed.insert((kind, distance), slowdown > limit);
        }
    }

    fn is_slow(&self, kind: CopyKind, distance: Distance) -> bool {
        if let Some(&is_slow) = self.timed.get(&(kind, distance)) {
            return is_slow;
        }
        // The sweep says nothing of that loop's window, which is wide and fades out slowly.
        let others = self.timed.iter().filter(|((other, _), _)| other.method == kind.method);
        let nearest = others.min_by_key(|((_, other), _)| other.index().abs_diff(distance.index()));
        match nearest.filter(|_| kind.method.is_non_temporal()) {
            Some((_, &is_slow)) => is_slow,
            None => self.zones.of(distance) != Zone::Clear,
        }
    }
}

/// Fills in each place's savings. A shoulder costs less than a window, so each has its own price.
pub(super) fn price(places: &mut [SlowPlace], zones: &Zones, stopwatch: &mut Stopwatch<'_>) {
    let all: Duration = places.iter().map(SlowPlace::cpu).sum();
    let class = |kind, distance| (kind, zones.of(distance) == Zone::Window);
    let distances = time_by(places, |place, distance| (place.kind(), distance));
    let mut prices = HashMap::new();
    let mut of_heaviest: HashMap<CopyMethod, Savings> = HashMap::new();
    for (key, time) in time_by(places, |place, distance| class(place.kind(), distance)) {
        let (kind, _) = key;
        let fallback = of_heaviest.get(&kind.method).copied();
        let matters = fallback.is_none() || time > all.mul_f64(WORTH_PRICING);
        let commonest = distances.iter().find(|&&((kind, at), _)| class(kind, at) == key);
        let measured =
            commonest.filter(|_| matters).and_then(|&((_, at), _)| measure(kind, at, stopwatch));
        // With nothing to go by, no gain is promised.
        let savings = measured.or(fallback).unwrap_or_default();
        of_heaviest.entry(kind.method).or_insert(savings);
        prices.insert(key, savings);
    }
    for place in places {
        let kind = place.kind();
        for (&distance, time) in &place.slow {
            let (price, sum) = (prices[&class(kind, distance)], &mut place.savings);
            let seconds = |part: f64| part * time.as_secs_f64();
            sum.by_moving = sum.by_moving.plus(price.by_moving.map(seconds));
            sum.by_vector_loop = sum.by_vector_loop.plus(price.by_vector_loop.map(seconds));
        }
        if place.cpu() > all.mul_f64(WORTH_PRICING) {
            let beside = saved_beside(place, stopwatch).unwrap_or_default();
            place.savings.by_vector_loop = place.savings.by_vector_loop.plus(beside);
        }
    }
}

/// The vector loop also takes over a place's other copies, and may be faster at those too.
fn saved_beside(place: &SlowPlace, stopwatch: &mut Stopwatch<'_>) -> Option<Spread> {
    let kind = Some(place.kind()).filter(|kind| kind.method.has_vector_loop())?;
    let others = place.copies.by_distance.iter().filter(|(at, _)| !place.slow.contains_key(at));
    let (&commonest, _) = others.max_by_key(|&(_, time)| time)?;
    let saved = spread(kind, |kind| stopwatch(kind, commonest, Baseline::GainByVectorLoop))?;
    let seconds = (place.copies.cpu - place.cpu()).as_secs_f64();
    // One distance stands for them all, so they may as well gain nothing.
    Some(Spread { low: 0.0, ..saved.map(|part| part * seconds) })
}

fn measure(kind: CopyKind, distance: Distance, stopwatch: &mut Stopwatch<'_>) -> Option<Savings> {
    let by_moving = spread(kind, |kind| stopwatch(kind, distance, Baseline::GainByMoving))?;
    let by_vector_loop = match kind.method.has_vector_loop() {
        true => spread(kind, |kind| stopwatch(kind, distance, Baseline::GainByVectorLoop)),
        false => None,
    };
    let mut by_vector_loop = by_vector_loop.unwrap_or(by_moving);
    // Ordinary stores leave the data in the caches, so whatever reads it next gains too.
    if kind.method.is_non_temporal() && kind.size == kind.in_cache().size {
        by_vector_loop.high += READING_BACK * (1.0 - by_moving.likely);
    }
    Some(Savings { by_moving, by_vector_loop })
}

/// A sample does not show whether the data was in the caches, and a fast copy depends on just that.
fn spread(kind: CopyKind, mut gain: impl FnMut(CopyKind) -> Option<f64>) -> Option<Spread> {
    let mut saved = |kind| gain(kind).map(|gain| 1.0 - 1.0 / gain.max(1.0));
    let likely = saved(kind)?;
    let ends = [kind.in_cache(), kind.at_coldest()].into_iter().filter(|&end| end != kind);
    let (low, high) = ends
        .filter_map(saved)
        .fold((likely, likely), |(low, high), end| (low.min(end), high.max(end)));
    Some(Spread { low, likely, high })
}

/// The slow time under each key, the heaviest first.
fn time_by<K: Hash + Eq>(
    places: &[SlowPlace],
    key: impl Fn(&SlowPlace, Distance) -> K,
) -> Vec<(K, Duration)> {
    let mut sums: HashMap<K, Duration> = HashMap::new();
    for place in places {
        for (&distance, &time) in &place.slow {
            *sums.entry(key(place, distance)).or_default() += time;
        }
    }
    heaviest_first(sums, |(_, time)| time.as_secs_f64())
}
