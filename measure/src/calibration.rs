//! A fraction of a second of measuring for `check`: where this machine's window lies, and how much
//! it slows the kinds of copy that a program was seen to make.

use std::io;

use offsetbench_report::analysis::{CPU_SWEEP_SIZE, SweepReading};
use offsetbench_report::statistics::undisturbed;
use offsetbench_report::{CpuFacts, Distance, Rate, Size};
use serde::{Deserialize, Serialize};

use super::copy::{CopyFn, Isa};
use super::host;
use super::memory::{PAGE, Pages};
use super::sampling::{self, ROUNDS, interleave, until_sure};
use super::timer::Timer;

/// The non-temporal loop's window shows at any size of several pages.
const NON_TEMPORAL_SIZE: Size = Size::kib(64);
/// A larger copy is timed at this size. It then stays in the caches, where the distance counts most.
const LARGEST: Size = Size::kib(128);
/// This keeps the alignment, which has costs of its own.
const OTHER_SIDE_OF_THE_PAGE: i64 = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CopyMethod {
    RepMovsb,
    /// Or any other `rep movs` of more than a byte at a time.
    RepMovsq,
    /// glibc's loops, which interleave pages.
    NonTemporal2Pages,
    NonTemporal4Pages,
    /// The kernel's copies to and from a program, in any system call.
    KernelRead,
    KernelWrite,
}

impl CopyMethod {
    pub fn is_non_temporal(self) -> bool {
        matches!(self, Self::NonTemporal2Pages | Self::NonTemporal4Pages)
    }

    fn routine(self) -> CopyFn {
        match self {
            Self::RepMovsb => CopyFn::REP_MOVSB,
            Self::RepMovsq => CopyFn::REP_MOVSQ,
            Self::NonTemporal2Pages => Isa::best().non_temporal_2_pages(),
            Self::NonTemporal4Pages => Isa::best().non_temporal_4_pages(),
            // Linux copies by the byte only where the CPU says that this is fast.
            Self::KernelRead | Self::KernelWrite if is_x86_feature_detected!("ermsb") => {
                CopyFn::REP_MOVSB
            }
            Self::KernelRead | Self::KernelWrite => CopyFn::REP_MOVSQ,
        }
    }
}

/// A way to copy and a size. Sizes are rounded, so that similar copies are timed only once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CopyKind {
    pub method: CopyMethod,
    pub size: Size,
}

impl CopyKind {
    pub fn new(method: CopyMethod, bytes: u64) -> Self {
        // A third more turns rounding down into rounding to the nearest power of two.
        let rounded = Size(1 << (bytes.clamp(64, LARGEST.0) * 4 / 3).ilog2());
        Self { method, size: if method.is_non_temporal() { NON_TEMPORAL_SIZE } else { rounded } }
    }
}

pub fn cpu_facts() -> CpuFacts {
    host::cpu_facts(0)
}

pub struct Calibration {
    timer: Timer,
}

impl Calibration {
    pub fn of_this_cpu() -> Self {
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

    /// How many times slower this kind of copy is at this distance than without the fault.
    pub fn slowdown(&self, kind: CopyKind, distance: Distance) -> io::Result<f64> {
        let routine = kind.method.routine();
        let without_fault = if kind.method.is_non_temporal() {
            // Any non-temporal loop dips at some distances. Only what interleaving adds counts.
            (Isa::best().non_temporal(), distance)
        } else {
            (routine, distance.plus(OTHER_SIDE_OF_THE_PAGE))
        };
        let mut buffers = CachedBuffers::new(kind.size, self.timer)?;
        let cases = [without_fault, (routine, distance)];
        let mut samples = interleave(&cases, ROUNDS, |&(routine, distance), round| {
            Ok(buffers.rate(routine, distance, round))
        })?;
        let [fast, slow] = [0, 1].map(|case| undisturbed(&mut samples[case]));
        Ok(fast.zip(slow).map_or(1.0, |(fast, slow)| fast.over(slow)))
    }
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
