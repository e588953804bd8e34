//! The copy and fill routines under test, behind safe types.

#![allow(unsafe_code)]

mod fill;
mod interleaved;
mod isa;
mod loops;
pub(super) mod lz;
mod registers;
mod routine;
#[cfg(test)]
mod tests;
mod trace;

pub(super) use self::fill::FillFn;
pub(super) use self::isa::Isa;
pub(super) use self::registers::CACHE_LINE;
pub(super) use self::routine::{CopyFn, read_lines};
pub(super) use self::trace::Instruction;

#[derive(Clone, Copy)]
pub(super) enum CopyOrFill {
    Copy(CopyFn),
    Fill(FillFn),
}

impl CopyOrFill {
    /// Copies `src` over `dst`, or fills `dst` with `byte`, `times` times.
    #[inline(always)]
    pub(super) fn repeat(self, dst: &mut [u8], src: &[u8], byte: u8, times: usize) {
        match self {
            Self::Copy(copy) => copy.repeat(dst, src, times),
            Self::Fill(fill) => fill.repeat(dst, byte, times),
        }
    }
}
