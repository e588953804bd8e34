//! The buffers that copies run between: sources in the lower half, destinations in the upper.

use std::io;
use std::time::{Duration, Instant};

use offsetbench_report::trial::Use;
use offsetbench_report::{Distance, Rate, Size};

use super::bytes::{Fault, first_fault};
use super::case::{Copier, TimedCase};
use super::turn::TurnTimer;
use crate::copy::{CopyFn, CopyOrFill, FillFn, Instruction, Isa, read_lines};
use crate::host::STATIC_BUILD;
use crate::memory::{PAGE, Pages};
use crate::timer::{Stopwatch, Timer};

/// An odd count of pages, so that the halves do not lie a power of two apart.
const SLACK: usize = 131 * PAGE;
/// A turn of one call that was preempted is taken again, while its attempts have taken less than this.
const RETAKE_WITHIN: Duration = Duration::from_millis(1);

pub(super) struct Arena {
    pages: Pages,
    timer: Timer,
    isa: Isa,
    /// A static build has neither of these.
    memcpy: Option<CopyFn>,
    memset: Option<FillFn>,
    /// What a worker calls, if that is not its libc.
    pub(super) stand_in: Option<CopyOrFill>,
}

impl Arena {
    pub(super) fn bytes_for(largest: Size) -> usize {
        2 * (largest.bytes().next_multiple_of(PAGE) + SLACK)
    }

    pub(super) fn new(pages: Pages, timer: Timer) -> Self {
        let (memcpy, memset) = (CopyFn::libc(), FillFn::libc());
        Self { pages, timer, isa: Isa::best(), memcpy, memset, stand_in: None }
    }

    pub(super) fn sample(&mut self, case: &TimedCase, round: usize) -> io::Result<Rate> {
        let bytes = case.size.bytes() * self.calls(case);
        let mut timer = self.timer;
        Ok(Rate::rounded(bytes as f64 * 1e3 / self.time(case, round, &mut timer)?))
    }

    /// The nanoseconds of one turn of a trial. A neighbour that wakes often would interrupt every
    /// attempt of the same length, so each new attempt makes half of the calls and is scaled up.
    pub(super) fn turn(&mut self, case: &TimedCase, round: usize) -> io::Result<f64> {
        let (began, mut timer) = (Instant::now(), TurnTimer::new(self.timer));
        let (wanted, mut calls) = (self.calls(case), self.calls(case));
        loop {
            let attempt = TimedCase { calls: Some(calls), ..*case };
            let nanoseconds = self.time(&attempt, round, &mut timer)?;
            if !timer.was_preempted || calls == 1 && began.elapsed() >= RETAKE_WITHIN {
                return Ok(nanoseconds * wanted as f64 / calls as f64);
            }
            calls = calls.div_ceil(2);
        }
    }

    fn calls(&self, case: &TimedCase) -> usize {
        let fewest = if case.usage == Use::Fresh { 1 } else { self.timer.copies(case.size) };
        case.calls.unwrap_or(fewest)
    }

    /// The nanoseconds that all of the case's calls take.
    fn time(
        &mut self,
        case: &TimedCase,
        round: usize,
        timer: &mut impl Stopwatch,
    ) -> io::Result<f64> {
        let call = self.call(case.copier)?;
        if case.usage == Use::Fresh {
            self.time_fresh(call, case, timer)
        } else {
            Ok(self.time_warm(call, case, round, timer))
        }
    }

    pub(super) fn check(&mut self, case: &TimedCase) -> io::Result<Option<Fault>> {
        let call = self.call(case.copier)?;
        let (sources, destinations) = self.halves();
        Ok(first_fault(call, case, sources, destinations))
    }

    pub(super) fn call(&self, copier: Copier) -> io::Result<CopyOrFill> {
        if let (Copier::Libc | Copier::LibcFill, Some(call)) = (copier, self.stand_in) {
            return Ok(call);
        }
        Ok(match copier {
            Copier::RepMovsb => CopyOrFill::Copy(CopyFn::REP_MOVSB),
            Copier::RepMovsq => CopyOrFill::Copy(CopyFn::REP_MOVSQ),
            Copier::Vector => CopyOrFill::Copy(self.isa.vector()),
            Copier::NonTemporal => CopyOrFill::Copy(self.isa.non_temporal()),
            Copier::NonTemporal2Pages => CopyOrFill::Copy(self.isa.non_temporal_2_pages()),
            Copier::NonTemporal4Pages => CopyOrFill::Copy(self.isa.non_temporal_4_pages()),
            Copier::Libc => CopyOrFill::Copy(self.memcpy.ok_or_else(no_libc)?),
            Copier::RepStosb => CopyOrFill::Fill(FillFn::REP_STOSB),
            Copier::VectorFill => CopyOrFill::Fill(self.isa.vector_fill()),
            Copier::NonTemporalFill => CopyOrFill::Fill(self.isa.non_temporal_fill()),
            Copier::LibcFill => CopyOrFill::Fill(self.memset.ok_or_else(no_libc)?),
        })
    }

    fn time_warm(
        &mut self,
        call: CopyOrFill,
        case: &TimedCase,
        round: usize,
        timer: &mut impl Stopwatch,
    ) -> f64 {
        let calls = self.calls(case);
        // New addresses each round, so that one unlucky pair spoils one round only.
        let stride = case.size.bytes().div_ceil(PAGE) + 1;
        let (dst, src) = self.buffers(case, round * stride, round * (stride + 2));
        let mut work = |times: usize| {
            if case.usage != Use::ThenRead {
                return call.repeat(dst, src, case.byte, times);
            }
            for _ in 0..times {
                call.repeat(dst, src, case.byte, 1);
                read_lines(dst);
            }
        };
        if case.warm_up {
            work(case.calls.unwrap_or(1));
        }
        timer.nanoseconds(|| work(calls))
    }

    /// The page faults are timed, and the mapping and unmapping are not.
    fn time_fresh(
        &mut self,
        call: CopyOrFill,
        case: &TimedCase,
        timer: &mut impl Stopwatch,
    ) -> io::Result<f64> {
        let (len, offset) = (case.size.bytes(), case.dst_offset().index());
        let stride = (offset + len).next_multiple_of(PAGE);
        let mut fresh = Pages::fresh(self.calls(case) * stride)?;
        let (_, src) = self.buffers(case, 0, 0);
        Ok(timer.nanoseconds(|| {
            for pages in fresh.chunks_exact_mut(stride) {
                call.repeat(&mut pages[offset..][..len], src, case.byte, 1);
            }
        }))
    }

    /// What libc's `memcpy` copies `size` bytes with.
    pub(super) fn libc_instruction(&mut self, size: Size) -> io::Result<Instruction> {
        let memcpy = self.memcpy.ok_or_else(no_libc)?;
        let (sources, destinations) = self.halves();
        memcpy.instruction(destinations, &sources[..size.bytes()])
    }

    fn halves(&mut self) -> (&mut [u8], &mut [u8]) {
        let half = self.pages.len() / 2;
        self.pages.split_at_mut(half)
    }

    /// The destination and the source, from these pages on, wrapping to stay within the halves.
    fn buffers(
        &mut self,
        case: &TimedCase,
        src_page: usize,
        dst_page: usize,
    ) -> (&mut [u8], &[u8]) {
        let (sources, destinations) = self.halves();
        let len = case.size.bytes();
        let pages = (sources.len() - len) / PAGE - 1;
        let at = |page: usize, offset: Distance| page % pages * PAGE + offset.index();
        (
            &mut destinations[at(dst_page, case.dst_offset())..][..len],
            &sources[at(src_page, case.src_offset)..][..len],
        )
    }
}

fn no_libc() -> io::Error {
    io::Error::other(STATIC_BUILD)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_buffers_lie_at_the_distance_asked_for() {
        let largest = Size::kib(64);
        let mut arena =
            Arena::new(Pages::touched(Arena::bytes_for(largest)).unwrap(), Timer::calibrate());
        for _ in 0..2000 {
            let offset = || Distance::wrapping(fastrand::i64(0..4096));
            let size = Size(fastrand::u64(1..=largest.0));
            let case = TimedCase {
                src_offset: offset(),
                ..TimedCase::new(Copier::Vector, size, offset())
            };
            let (dst, src) = arena.buffers(&case, fastrand::usize(..9999), fastrand::usize(..9999));
            let (to, from) = (dst.as_ptr().addr(), src.as_ptr().addr());
            assert_eq!(
                (from % PAGE, (to - from) % PAGE),
                (case.src_offset.index(), case.distance.index())
            );
            assert_eq!((dst.len(), src.len()), (size.bytes(), size.bytes()));
        }
    }
}
