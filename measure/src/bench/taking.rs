//! What suites measure on, and the ways in which they take samples there.

use std::io;

use offsetbench_report::analysis::{Placement, SweepReading};
use offsetbench_report::{Distance, Point, Rate, Report, Size, Suite, Sweep};

use super::case::{Copier, TimedCase};
use crate::copy::Instruction;
use crate::sampling::{self, interleave, until_sure};

pub(crate) trait Bench {
    fn largest(&self) -> Size;
    fn has_libc(&self) -> bool;
    fn sample(&mut self, case: &TimedCase, round: usize) -> io::Result<Rate>;

    /// A sweep for each copier, side by side.
    fn sweep(&mut self, copiers: &[Copier], size: Size) -> io::Result<Vec<Vec<Rate>>> {
        sampling::sweep(copiers, |&copier, distance, round| {
            self.sample(&TimedCase::new(copier, size, distance), round)
        })
    }

    /// Starts a process for each setting to add to `GLIBC_TUNABLES`, or for `None`, to copy up
    /// to `largest` bytes. From then on only workers can be timed, because they need the memory.
    fn start_workers(&mut self, tunables: &[Option<&str>], largest: Size) -> io::Result<()>;
    /// Starts the same workers again, in new processes and on new pages.
    fn restart_workers(&mut self) -> io::Result<()>;
    /// The nanoseconds that a worker takes for the calls of `case`, which says how many they are.
    fn worker_turn(&mut self, worker: usize, case: &TimedCase, round: usize) -> io::Result<u64>;
    /// A message for each sample would take longer than the sweep itself, so this is one request.
    fn worker_sweep(
        &mut self,
        worker: usize,
        copiers: &[Copier],
        size: Size,
    ) -> io::Result<Vec<Vec<Rate>>>;
    fn worker_instruction(&mut self, worker: usize, size: Size) -> io::Result<Instruction>;
}

/// The distance for each [`Placement`].
#[derive(Clone, Copy)]
pub(crate) struct Distances {
    pub(crate) slow: Distance,
    pub(crate) ordinary: Distance,
}

impl Distances {
    pub(crate) fn from_sweep(sweep: Option<&SweepReading>) -> Self {
        Self {
            slow: Placement::Slow.distance(sweep),
            ordinary: Placement::Ordinary.distance(sweep),
        }
    }

    pub(crate) fn at(self, placement: Placement) -> Distance {
        match placement {
            Placement::Aligned => Distance::ZERO,
            Placement::Slow => self.slow,
            Placement::Ordinary => self.ordinary,
        }
    }

    pub(crate) fn cases(
        self,
        copiers: &[Copier],
        size: Size,
        placements: &[Placement],
    ) -> Vec<TimedCase> {
        let each = |&copier: &Copier| {
            placements
                .iter()
                .map(move |&placement| TimedCase::new(copier, size, self.at(placement)))
        };
        copiers.iter().flat_map(each).collect()
    }
}

/// Sweeps side by side, again while any is in doubt. `copiers` includes the control.
pub(crate) fn add_sweeps(
    bench: &mut impl Bench,
    report: &mut Report,
    copiers: &[Copier],
    size: Size,
) -> io::Result<()> {
    let control = copiers.iter().position(|&copier| copier == Copier::Vector);
    let read = |sweeps: &Vec<Vec<Rate>>| {
        let control = control.map(|index| sweeps[index].as_slice());
        sweeps.iter().map(|rates| SweepReading::of(rates, control)).collect()
    };
    let sweeps = until_sure(|| bench.sweep(copiers, size), read)?;
    let named = copiers
        .iter()
        .zip(sweeps)
        .map(|(copier, rates)| Sweep::new(Suite::MEMCPY, copier.routine(), size, rates));
    report.sweeps.extend(named);
    Ok(())
}

pub(crate) fn points(
    bench: &mut impl Bench,
    cases: &[TimedCase],
    rounds: usize,
) -> io::Result<Vec<Point>> {
    let samples = interleave(cases, rounds, |case, round| bench.sample(case, round))?;
    Ok(cases.iter().zip(samples).map(|(case, rates)| case.point(rates)).collect())
}

/// Large copies take milliseconds, and their rates vary little.
pub(crate) fn rounds_for(size: Size) -> usize {
    match size.0 >> 20 {
        0 => sampling::ROUNDS,
        1..4 => 5,
        4..15 => 3,
        _ => 2,
    }
}
