//! A fraction of a second of measuring for `check`: where this machine's window lies, and how much
//! it slows the kinds of copy that a program was seen to make.

use std::io;

use offsetbench_report::analysis::{CPU_SWEEP_SIZE, SweepReading};
use offsetbench_report::{CpuFacts, Distance, Size};
use serde::{Deserialize, Serialize};

use super::bench::{Bench, Copier, RealBench, TimedCase, points};
use super::host;
use super::sampling::{ROUNDS, until_sure};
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

    fn copier(self) -> Copier {
        match self {
            Self::RepMovsb => Copier::RepMovsb,
            Self::RepMovsq => Copier::RepMovsq,
            Self::NonTemporal2Pages => Copier::NonTemporal2Pages,
            Self::NonTemporal4Pages => Copier::NonTemporal4Pages,
            // Linux copies by the byte only where the CPU says that this is fast.
            Self::KernelRead | Self::KernelWrite if is_x86_feature_detected!("ermsb") => {
                Copier::RepMovsb
            }
            Self::KernelRead | Self::KernelWrite => Copier::RepMovsq,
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
        let mut bench = RealBench::new(self.timer, CPU_SWEEP_SIZE)?;
        let measure = || {
            let sweeps = bench.sweep(&[Copier::RepMovsb, Copier::Vector], CPU_SWEEP_SIZE)?;
            Ok(SweepReading::of(&sweeps[0], Some(&sweeps[1])))
        };
        until_sure(measure, |reading| vec![reading.clone()])
    }

    /// How many times slower this kind of copy is at this distance than without the fault.
    pub fn slowdown(&self, kind: CopyKind, distance: Distance) -> io::Result<f64> {
        let slow = TimedCase::new(kind.method.copier(), kind.size, distance);
        let without_fault = if kind.method.is_non_temporal() {
            // Any non-temporal loop dips at some distances. Only what interleaving adds counts.
            TimedCase { copier: Copier::NonTemporal, ..slow }
        } else {
            TimedCase { distance: distance.plus(OTHER_SIDE_OF_THE_PAGE), ..slow }
        };
        let mut bench = RealBench::new(self.timer, kind.size)?;
        let timed = points(&mut bench, &[without_fault, slow], ROUNDS)?;
        Ok(timed[0].rate().over(timed[1].rate()))
    }
}
