//! The buffers that copies run between: sources in the lower half, destinations in the upper.

use std::io;

use offsetbench_report::{Distance, Rate, Size};

use super::case::{Copier, Mode, TimedCase};
use crate::copy::{CopyFn, FillFn, Instruction, Isa, read_lines};
use crate::host::STATIC_BUILD;
use crate::memory::{PAGE, Pages};
use crate::timer::Timer;

/// What cold copies rotate through, both halves together.
pub(crate) const COLD_SPAN: Size = Size::mib(64);
/// An odd count of pages, so that the halves do not lie a power of two apart.
const SLACK: usize = 131 * PAGE;

pub(super) struct Arena {
    pages: Pages,
    timer: Timer,
    isa: Isa,
    libc: Option<LibcFunctions>,
    cold_copies: usize,
}

#[derive(Clone, Copy)]
struct LibcFunctions {
    memcpy: CopyFn,
    memset: FillFn,
}

impl LibcFunctions {
    fn look_up() -> Option<Self> {
        Some(Self { memcpy: CopyFn::libc()?, memset: FillFn::libc()? })
    }
}

enum CopyOrFill {
    Copy(CopyFn),
    Fill(FillFn),
}

impl Arena {
    pub(super) fn bytes_for(largest: Size) -> usize {
        2 * (largest.bytes().next_multiple_of(PAGE) + SLACK)
    }

    pub(super) fn new(pages: Pages, timer: Timer) -> Self {
        Self { pages, timer, isa: Isa::best(), libc: LibcFunctions::look_up(), cold_copies: 0 }
    }

    pub(super) fn has_libc(&self) -> bool {
        self.libc.is_some()
    }

    pub(super) fn sample(&mut self, case: &TimedCase, round: usize) -> io::Result<Rate> {
        let call = self.call(case.copier)?;
        match (case.mode, call) {
            (Mode::Cold, CopyOrFill::Copy(copy)) => Ok(self.sample_cold(copy, case)),
            (Mode::Fresh, call) => self.sample_fresh(call, case),
            (_, CopyOrFill::Copy(copy)) => {
                Ok(self.sample_warm(case, round, |dst, src, times| copy.repeat(dst, src, times)))
            }
            (_, CopyOrFill::Fill(fill)) => {
                Ok(self
                    .sample_warm(case, round, |dst, _, times| fill.repeat(dst, case.byte, times)))
            }
        }
    }

    fn libc(&self) -> io::Result<LibcFunctions> {
        self.libc.ok_or_else(|| io::Error::other(STATIC_BUILD))
    }

    fn call(&self, copier: Copier) -> io::Result<CopyOrFill> {
        Ok(match copier {
            Copier::RepMovsb => CopyOrFill::Copy(CopyFn::REP_MOVSB),
            Copier::RepMovsq => CopyOrFill::Copy(CopyFn::REP_MOVSQ),
            Copier::MovqLoop => CopyOrFill::Copy(CopyFn::MOVQ_LOOP),
            Copier::Vector => CopyOrFill::Copy(self.isa.vector()),
            Copier::NonTemporal => CopyOrFill::Copy(self.isa.non_temporal()),
            Copier::NonTemporal2Pages => CopyOrFill::Copy(self.isa.non_temporal_2_pages()),
            Copier::NonTemporal4Pages => CopyOrFill::Copy(self.isa.non_temporal_4_pages()),
            Copier::Libc | Copier::Worker(_) => CopyOrFill::Copy(self.libc()?.memcpy),
            Copier::RepStosb => CopyOrFill::Fill(FillFn::REP_STOSB),
            Copier::VectorFill => CopyOrFill::Fill(self.isa.vector_fill()),
            Copier::NonTemporalFill => CopyOrFill::Fill(self.isa.non_temporal_fill()),
            Copier::LibcFill | Copier::WorkerFill(_) => CopyOrFill::Fill(self.libc()?.memset),
        })
    }

    /// `repeat` gets the destination, the source and a count of calls.
    fn sample_warm(
        &mut self,
        case: &TimedCase,
        round: usize,
        repeat: impl Fn(&mut [u8], &[u8], usize),
    ) -> Rate {
        let (timer, calls) = (self.timer, self.timer.copies(case.size));
        // New addresses each round, so that one unlucky pair spoils one round only.
        let stride = case.size.bytes().div_ceil(PAGE) + 1;
        let (dst, src) = self.buffers(case, round * stride, round * (stride + 2));
        let mut work = |times: usize| {
            if case.mode != Mode::ThenRead {
                return repeat(dst, src, times);
            }
            for _ in 0..times {
                repeat(dst, src, 1);
                read_lines(dst);
            }
        };
        work(usize::from(case.warm_up));
        timer.rate(src.len() * calls, || work(calls))
    }

    fn sample_cold(&mut self, copy: CopyFn, case: &TimedCase) -> Rate {
        let (timer, copies) = (self.timer, self.timer.copies(case.size));
        let span = COLD_SPAN.bytes() / 2 / PAGE;
        // An odd step visits every page before it repeats, and skips what the prefetcher fetched.
        let step = (case.size.bytes().div_ceil(PAGE) + 4) | 1;
        timer.rate(case.size.bytes() * copies, || {
            for _ in 0..copies {
                self.cold_copies += step;
                let page = self.cold_copies % span;
                let (dst, src) = self.buffers(case, page, page);
                copy.repeat(dst, src, 1);
            }
        })
    }

    /// The page faults are timed, and the mapping and unmapping are not.
    fn sample_fresh(&mut self, call: CopyOrFill, case: &TimedCase) -> io::Result<Rate> {
        let (timer, len) = (self.timer, case.size.bytes());
        let mut fresh = Pages::fresh(len + PAGE)?;
        let dst = &mut fresh[case.src_offset.plus(case.distance.index() as i64).index()..][..len];
        let (_, src) = self.buffers(case, 0, 0);
        Ok(timer.rate(len, || match call {
            CopyOrFill::Copy(copy) => copy.repeat(dst, src, 1),
            CopyOrFill::Fill(fill) => fill.repeat(dst, case.byte, 1),
        }))
    }

    /// What libc's `memcpy` copies `size` bytes with.
    pub(super) fn libc_instruction(&mut self, size: Size) -> io::Result<Instruction> {
        let memcpy = self.libc()?.memcpy;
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
        let at = |page: usize, offset: Distance| {
            // Cold copies are timed with this inside, so the usual case avoids a division.
            let wrapped = if page < pages { page } else { page % pages };
            wrapped * PAGE + offset.index()
        };
        let dst_offset = case.src_offset.plus(case.distance.index() as i64);
        (
            &mut destinations[at(dst_page, dst_offset)..][..len],
            &sources[at(src_page, case.src_offset)..][..len],
        )
    }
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
