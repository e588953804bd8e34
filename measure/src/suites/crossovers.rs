//! Times a `rep` instruction and non-temporal stores beside the vector loop at every size, as
//! programs use them. glibc's thresholds are judged from these points.

use std::collections::BTreeSet;
use std::io;

use offsetbench_report::analysis::{CLEARANCE, Placement, SweepReading, read_cpu_sweep};
use offsetbench_report::cpu::{Cpu, Platform};
use offsetbench_report::trial::Use;
use offsetbench_report::{Distance, Point, Rate, Report, Size, Suite, Variant};

use crate::bench::{Copier, TimedCase};
use crate::copy::CACHE_LINE;
use crate::sampling::ROUNDS;

const SMALLEST: Size = Size(512);
/// Each sample moves at least this much, after as much untimed. A vector loop reaches its pace only
/// after a microsecond or so, so shorter samples favour `rep` instructions.
const SAMPLE: Size = Size::kib(256);
/// Below this, non-temporal stores lose several times over on every CPU.
const NON_TEMPORAL_FROM: Size = Size::kib(256);
/// Past this, the memory system hides the alignment and the value, and samples are costly.
pub(super) const EVERY_CONDITION_UP_TO: Size = Size::mib(1);

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Aligned,
    /// Source and destination start anywhere, at another place in each round.
    Random,
    /// Aligned, and filled with zeros, which some CPUs store faster.
    Zero,
}

/// The routines that take turns under one condition at one size.
struct Heat {
    size: Size,
    data: Contents,
    usage: Use,
    /// Each with its samples so far.
    entrants: Vec<(Copier, Vec<Rate>)>,
}

pub(super) struct CrossoverPlan {
    suite: Suite,
    l3: Option<Size>,
    sweep: Option<SweepReading>,
    heats: Vec<Heat>,
}

impl CrossoverPlan {
    pub(super) fn new(suite: Suite, report: &Report) -> Self {
        let l3 = Cpu::decode(&report.cpu).caches.l3;
        Self { suite, l3, sweep: read_cpu_sweep(report), heats: Vec::new() }
    }

    pub(super) fn add_copies(&mut self, largest: Size) {
        for size in self.sizes(largest) {
            let mut copiers = vec![Copier::Vector];
            copiers.extend(size.0.is_power_of_two().then_some(Copier::RepMovsb));
            copiers.extend((size >= NON_TEMPORAL_FROM).then_some(Copier::NonTemporal));
            for data in [Contents::Aligned, Contents::Random] {
                self.add_heat(size, data, Use::Repeat, &copiers);
                self.add_heat(size, data, Use::ThenRead, &copiers);
            }
        }
    }

    pub(super) fn add_fills(&mut self, largest: Size, with_libc: bool) {
        for size in self.sizes(largest) {
            let mut own = vec![Copier::VectorFill];
            own.extend(size.0.is_power_of_two().then_some(Copier::RepStosb));
            own.extend((size >= NON_TEMPORAL_FROM).then_some(Copier::NonTemporalFill));
            let mut all = own.clone();
            let wants_libc = size <= EVERY_CONDITION_UP_TO || size == largest;
            all.extend((with_libc && wants_libc).then_some(Copier::LibcFill));
            for data in [Contents::Aligned, Contents::Random, Contents::Zero] {
                self.add_heat(size, data, Use::Repeat, &all);
                self.add_heat(size, data, Use::ThenRead, &own);
            }
        }
    }

    fn add_heat(&mut self, size: Size, data: Contents, usage: Use, copiers: &[Copier]) {
        if data != Contents::Aligned && size > EVERY_CONDITION_UP_TO {
            return;
        }
        let entrants = copiers.iter().map(|&copier| (copier, Vec::new())).collect();
        self.heats.push(Heat { size, data, usage, entrants });
    }

    /// Powers of two; and, for non-temporal stores, the size of L3 and three quarters of it, where
    /// glibc puts their threshold.
    fn sizes(&self, largest: Size) -> BTreeSet<Size> {
        let powers = (SMALLEST.0.ilog2()..=largest.0.ilog2()).map(|exponent| Size(1 << exponent));
        let around_l3 = self.l3.into_iter().flat_map(|l3| [Size(l3.0 / 4 * 3), l3]);
        powers.chain(around_l3).filter(|size| (SMALLEST..=largest).contains(size)).collect()
    }

    /// The samples of one heat in one round follow each other at once, so their ratio holds
    /// however rates drift. Each heat's rounds are spread over the whole time.
    pub(super) fn measure(
        mut self,
        mut sample: impl FnMut(&TimedCase, usize) -> io::Result<Rate>,
        progress: impl Fn(usize),
    ) -> io::Result<Vec<Point>> {
        let mut order: Vec<_> = (0..self.heats.len()).collect();
        for round in 0..ROUNDS {
            progress(round);
            fastrand::shuffle(&mut order);
            for &index in &order {
                let heat = &self.heats[index];
                if !takes_part(heat.size, round) {
                    continue;
                }
                let case = self.case(heat, round);
                let entrants = &mut self.heats[index].entrants;
                let mut turns: Vec<_> = entrants.iter_mut().collect();
                fastrand::shuffle(&mut turns);
                for (copier, rates) in turns {
                    rates.push(sample(&TimedCase { copier: *copier, ..case }, round)?);
                }
            }
        }
        Ok(self.heats.iter().flat_map(|heat| self.points(heat)).collect())
    }

    fn case(&self, heat: &Heat, round: usize) -> TimedCase {
        let mut case = TimedCase::new(Copier::Vector, heat.size, self.aligned_distance());
        case.usage = heat.usage;
        case.calls = Some(SAMPLE.bytes().div_ceil(heat.size.bytes()));
        // From twice the size of L3, nothing that an earlier call left in the caches is of use.
        case.warm_up = self.l3.is_none_or(|l3| heat.size.0 < 2 * l3.0);
        match heat.data {
            Contents::Aligned => {}
            Contents::Zero => case.byte = 0,
            Contents::Random => {
                (case.src_offset, case.distance) = self.random_place(heat.size, round)
            }
        }
        case
    }

    fn aligned_distance(&self) -> Distance {
        let ordinary = Placement::Ordinary.distance(self.sweep.as_ref()).index();
        Distance::wrapping((ordinary - ordinary % CACHE_LINE) as i64)
    }

    /// The same in every run, so that runs compare. Windows are judged apart, and left out here.
    fn random_place(&self, size: Size, round: usize) -> (Distance, Distance) {
        let mut rng = fastrand::Rng::with_seed(size.0 + round as u64);
        let mut draw = || Distance::wrapping(rng.i64(..));
        let is_clear = |distance: &Distance| {
            let mut slow = self.sweep.iter().flat_map(SweepReading::slow_ranges);
            slow.all(|range| !range.widened(CLEARANCE).contains(*distance))
        };
        let src_offset = draw();
        let distance = std::iter::repeat_with(draw).take(100).find(is_clear);
        (src_offset, distance.unwrap_or_else(|| self.aligned_distance()))
    }

    fn points(&self, heat: &Heat) -> Vec<Point> {
        let variant = match (heat.data, heat.usage == Use::ThenRead) {
            (Contents::Aligned, false) => Variant::REPEATED,
            (Contents::Aligned, true) => Variant::THEN_READ,
            (Contents::Random, false) => Variant::RANDOM,
            (Contents::Random, true) => Variant::RANDOM_THEN_READ,
            (Contents::Zero, false) => Variant::ZERO,
            (Contents::Zero, true) => Variant::ZERO_THEN_READ,
        };
        let point = |(copier, rates): &(Copier, Vec<Rate>)| {
            let mut point = Point::new(self.suite.clone(), copier.routine(), rates.clone());
            point.variant = Some(variant.sustained());
            point.size = Some(heat.size);
            if heat.data != Contents::Random && !copier.fills() {
                point.src_offset = Some(Distance::ZERO);
                point.distance = Some(self.aligned_distance());
            }
            point
        };
        heat.entrants.iter().map(point).collect()
    }
}

/// Under an emulator the crossovers would take minutes, and say nothing about a CPU.
pub(super) fn is_emulated(report: &Report) -> bool {
    Cpu::decode(&report.cpu).platform == Platform::Emulated
}

/// Larger sizes take milliseconds, so they take part in five rounds of the nine, or in three.
fn takes_part(size: Size, round: usize) -> bool {
    match size.0 >> 20 {
        0 => true,
        1..=8 => round.is_multiple_of(2),
        _ => round.is_multiple_of(4),
    }
}
