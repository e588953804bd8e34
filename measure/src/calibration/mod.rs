//! A fraction of a second of measuring for `check`: where this machine's window lies, and what it
//! costs the kinds of copy that a program was seen to make.

mod kind;
mod workload;

use std::io;

use offsetbench_report::analysis::{CPU_SWEEP_SIZE, SweepReading};
use offsetbench_report::statistics::{median, undisturbed};
use offsetbench_report::{CpuFacts, Distance, Rate, Size};

pub use self::kind::{CopyKind, CopyMethod};
use self::workload::Workload;
use super::copy::{CopyFn, Isa};
use super::host;
use super::memory::{PAGE, Pages};
use super::sampling::{self, ROUNDS, interleave, until_sure};
use super::timer::Timer;

/// The non-temporal loop's window shows at any size of several pages.
const NON_TEMPORAL_SIZE: Size = Size::kib(64);
/// This keeps the alignment, which has costs of its own.
const OTHER_SIDE_OF_THE_PAGE: i64 = 2048;

/// What a copy is timed against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    /// The same copy without the fault, each at its best. This tells whether it is slow.
    Slowdown,
    /// The same copy at a fast distance, each as it usually is.
    GainByMoving,
    /// The vector loop, each as it usually is.
    GainByVectorLoop,
}

pub fn cpu_facts() -> CpuFacts {
    host::cpu_facts(0)
}

pub struct Calibration {
    timer: Timer,
}

impl Calibration {
    pub fn new() -> Self {
        Self { timer: Timer::calibrate() }
    }

    /// The same sweep that gives a run its `cpu` verdict.
    pub fn sweep(&self) -> io::Result<SweepReading> {
        let mut buffers = CachedBuffers::new(CPU_SWEEP_SIZE, self.timer)?;
        let routines = [CopyFn::REP_MOVSB, Isa::best().vector()];
        let measure = || {
            let sweeps = sampling::sweep(&routines, |&routine, distance, round| {
                Ok(buffers.rate(routine, distance, round))
            })?;
            Ok(SweepReading::of(&sweeps[0], Some(&sweeps[1])))
        };
        until_sure(measure, |reading| vec![reading.clone()])
    }

    /// How many times faster the other way is than this kind of copy at this distance.
    pub fn compare(
        &self,
        kind: CopyKind,
        distance: Distance,
        comparison: Baseline,
    ) -> io::Result<f64> {
        if comparison == Baseline::Slowdown && kind.method.is_non_temporal() {
            return self.cost_of_interleaving(kind.method, distance);
        }
        let mut workload = Workload::new(kind, self.timer)?;
        let routine = workload::routine(kind.method);
        let other_routine = match comparison {
            Baseline::GainByVectorLoop => Isa::best().vector(),
            Baseline::Slowdown | Baseline::GainByMoving => routine,
        };
        // Our vector loop moves too. At short distances it dips, where glibc's runs backwards.
        let cases = [(other_routine, distance.plus(OTHER_SIDE_OF_THE_PAGE)), (routine, distance)];
        let mut samples =
            interleave(&cases, ROUNDS, |&(routine, distance), _| workload.rate(routine, distance))?;
        // The fastest samples are those that the caches happened to serve, which flatters a cure.
        Ok(ratio(&mut samples, if comparison == Baseline::Slowdown { undisturbed } else { median }))
    }

    /// Any non-temporal loop dips at some distances. Only what interleaving adds is this fault.
    fn cost_of_interleaving(&self, method: CopyMethod, distance: Distance) -> io::Result<f64> {
        let mut buffers = CachedBuffers::new(NON_TEMPORAL_SIZE, self.timer)?;
        let routines = [Isa::best().non_temporal(), workload::routine(method)];
        let mut samples = interleave(&routines, ROUNDS, |&routine, round| {
            Ok(buffers.rate(routine, distance, round))
        })?;
        Ok(ratio(&mut samples, undisturbed))
    }
}

/// The first case's rate over the second's.
fn ratio(samples: &mut [Vec<Rate>], settle: fn(&mut [Rate]) -> Option<Rate>) -> f64 {
    let [first, second] = samples else { return 1.0 };
    settle(first).zip(settle(second)).map_or(1.0, |(first, second)| first.over(second))
}

/// A source and a destination for each round, which stay in the cache.
struct CachedBuffers {
    sources: Pages,
    destinations: Pages,
    size: Size,
    timer: Timer,
}

impl CachedBuffers {
    fn new(size: Size, timer: Timer) -> io::Result<Self> {
        let buffers = || Pages::touched(ROUNDS * (size.bytes() + PAGE));
        Ok(Self { sources: buffers()?, destinations: buffers()?, size, timer })
    }

    fn rate(&mut self, routine: CopyFn, distance: Distance, round: usize) -> Rate {
        let (len, copies) = (self.size.bytes(), self.timer.copies(self.size));
        let start = round * (len + PAGE);
        let source = &self.sources[start..][..len];
        let destination = &mut self.destinations[start + distance.index()..][..len];
        routine.repeat(destination, source, 1);
        self.timer.rate(len * copies, || routine.repeat(destination, source, copies))
    }
}
