//! The bench that is this machine.

use std::fs::File;
use std::io;

use offsetbench_report::{Rate, Size};

use super::arena::Arena;
use super::bytes::Fault;
use super::case::{Copier, TimedCase};
use super::launch::{Launch, Worker};
use super::taking::Bench;
use super::worker::Request;
use crate::copy::{CopyFn, Instruction};
use crate::host;
use crate::memory::Pages;
use crate::timer::Timer;

pub(crate) struct RealBench {
    timer: Timer,
    largest: Size,
    arena: Option<Arena>,
    /// The workers take turns, so they can share one pair of buffers.
    shared_arena: Option<File>,
    launches: Vec<Launch>,
    workers: Vec<Worker>,
}

impl RealBench {
    pub(crate) fn new(timer: Timer, largest: Size) -> io::Result<Self> {
        Ok(Self::on(Pages::touched(Arena::bytes_for(largest))?, timer, largest))
    }

    /// Fills have no source, so that half of the arena gets no memory.
    pub(crate) fn for_fills(timer: Timer, largest: Size) -> io::Result<Self> {
        let bytes = Arena::bytes_for(largest);
        let mut pages = Pages::fresh(bytes)?;
        pages[bytes / 2..].fill(1);
        Ok(Self::on(pages, timer, largest))
    }

    /// Without buffers of its own, for code that is timed only in workers.
    pub(crate) fn for_workers(timer: Timer, largest: Size) -> Self {
        Self {
            timer,
            largest,
            arena: None,
            shared_arena: None,
            launches: Vec::new(),
            workers: Vec::new(),
        }
    }

    fn on(pages: Pages, timer: Timer, largest: Size) -> Self {
        Self { arena: Some(Arena::new(pages, timer)), ..Self::for_workers(timer, largest) }
    }

    /// Like [`Bench::start_workers`], for workers of any kind.
    pub(crate) fn launch(&mut self, launches: Vec<Launch>, largest: Size) -> io::Result<()> {
        self.arena = None;
        self.workers.clear();
        let file = match self.shared_arena.take() {
            Some(file) => file,
            None => host::memory_file(Arena::bytes_for(self.largest))?,
        };
        let file = self.shared_arena.insert(file);
        for launch in &launches {
            self.workers.push(launch.start(file, largest.min(self.largest), self.timer)?);
        }
        self.launches = launches;
        Ok(())
    }

    /// Has a worker make the call once, and gives what it did wrong.
    pub(crate) fn check(&mut self, worker: usize, case: TimedCase) -> io::Result<Option<Fault>> {
        self.workers[worker].ask(&Request::Check { case })
    }
}

impl Bench for RealBench {
    fn largest(&self) -> Size {
        self.largest
    }

    fn has_libc(&self) -> bool {
        CopyFn::libc().is_some()
    }

    fn sample(&mut self, case: &TimedCase, round: usize) -> io::Result<Rate> {
        self.arena.as_mut().expect("workers are started last").sample(case, round)
    }

    fn start_workers(&mut self, tunables: &[Option<&str>], largest: Size) -> io::Result<()> {
        self.launch(tunables.iter().copied().map(Launch::libc).collect(), largest)
    }

    fn restart_workers(&mut self) -> io::Result<()> {
        self.shared_arena = None;
        self.launch(self.launches.clone(), self.largest)
    }

    fn worker_turn(&mut self, worker: usize, case: &TimedCase, round: usize) -> io::Result<u64> {
        let nanoseconds: f64 = self.workers[worker].ask(&Request::Time { case: *case, round })?;
        Ok(nanoseconds.ceil() as u64)
    }

    fn worker_sweep(
        &mut self,
        worker: usize,
        copiers: &[Copier],
        size: Size,
    ) -> io::Result<Vec<Vec<Rate>>> {
        self.workers[worker].ask(&Request::Sweep { copiers: copiers.to_vec(), size })
    }

    fn worker_instruction(&mut self, worker: usize, size: Size) -> io::Result<Instruction> {
        self.workers[worker].ask(&Request::Trace { size })
    }
}
