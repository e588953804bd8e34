//! The inner loop of an LZ decompressor, with its 4, 8 and 16-byte copies done four ways.
//!
//! Two of the loops have sections of their own, which outlive `strip`: `scripts/check-inlining`
//! disassembles them in the release build.

use std::hint::black_box;

use super::routine::{CopyFn, RawCopy, rep_movsb};

/// Literal bytes at the start, for the first matches to refer to.
const HISTORY: usize = 4096;
const LONGEST: usize = 31;

#[derive(Clone, Copy)]
pub(crate) enum MatchCopy {
    Inlined,
    Called,
    Through(CopyFn),
    RepMovsb,
}

#[derive(Clone, Copy)]
struct Match {
    back: u16,
    len: u16,
}

/// Matches of 4 to 31 bytes, each from 32 to 4096 bytes back.
pub(crate) struct Stream {
    literals: Vec<u8>,
    matches: Vec<Match>,
    matched_bytes: usize,
}

impl Stream {
    pub(crate) fn seeded(seed: u64, count: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let literals = (0..HISTORY).map(|_| rng.u8(..)).collect();
        let mut one = |_| Match {
            back: rng.u16(LONGEST as u16 + 1..=HISTORY as u16),
            len: rng.u16(4..=LONGEST as u16),
        };
        let matches: Vec<_> = (0..count).map(&mut one).collect();
        Self {
            literals,
            matched_bytes: matches.iter().map(|found| usize::from(found.len)).sum(),
            matches,
        }
    }

    pub(crate) fn matched_bytes(&self) -> usize {
        self.matched_bytes
    }

    /// The literals, then room for the matches.
    pub(crate) fn blank_output(&self) -> Vec<u8> {
        [self.literals.clone(), vec![0; self.matched_bytes]].concat()
    }

    /// The right output, a byte at a time.
    pub(crate) fn expected_output(&self) -> Vec<u8> {
        let mut output = self.literals.clone();
        for found in &self.matches {
            (0..found.len)
                .for_each(|_| output.push(output[output.len() - usize::from(found.back)]));
        }
        output
    }

    pub(crate) fn decode(&self, way: MatchCopy, output: &mut [u8]) {
        assert_eq!(output.len(), HISTORY + self.matched_bytes);
        let at = output.as_mut_ptr().wrapping_add(HISTORY);
        // SAFETY: the matches fill the output exactly. None reaches back more than `HISTORY`, and
        // each reaches back further than it is long, so nothing overlaps.
        unsafe {
            match way {
                MatchCopy::Inlined => inlined(&self.matches, at),
                MatchCopy::Called => called(&self.matches, at),
                MatchCopy::Through(routine) => through(&self.matches, at, black_box(routine.0)),
                MatchCopy::RepMovsb => through_rep_movsb(&self.matches, at),
            }
        }
    }
}

/// Covers each match with two copies of 4, 8 or 16 bytes: its start and its end.
macro_rules! each_match {
    ($matches:expr, $at:ident, |$dst:ident, $src:ident, $bytes:ident| $copy:expr) => {
        for found in $matches {
            let (len, from) = (usize::from(found.len), $at.sub(found.back.into()).cast_const());
            match len {
                16.. => each_match!(@ends 16, len, from, $at, $dst, $src, $bytes, $copy),
                8.. => each_match!(@ends 8, len, from, $at, $dst, $src, $bytes, $copy),
                _ => each_match!(@ends 4, len, from, $at, $dst, $src, $bytes, $copy),
            }
            $at = $at.add(len);
        }
    };
    (@ends $n:literal, $len:ident, $from:ident, $at:ident, $dst:ident, $src:ident, $bytes:ident, $copy:expr) => {{
        const $bytes: usize = $n;
        let ($dst, $src) = ($at, $from);
        $copy;
        let ($dst, $src) = ($at.add($len - $n), $from.add($len - $n));
        $copy;
    }};
}

#[inline(never)]
#[unsafe(link_section = "lz_inlined")]
unsafe fn inlined(matches: &[Match], mut at: *mut u8) {
    // SAFETY: see `decode`.
    unsafe { each_match!(matches, at, |dst, src, N| dst.copy_from_nonoverlapping(src, N)) }
}

#[inline(never)]
#[unsafe(link_section = "lz_called")]
unsafe fn called(matches: &[Match], mut at: *mut u8) {
    // SAFETY: see `decode`.
    unsafe { each_match!(matches, at, |dst, src, N| out_of_line::<N>(dst, src)) }
}

#[inline(never)]
unsafe fn out_of_line<const N: usize>(dst: *mut u8, src: *const u8) {
    // SAFETY: see `decode`.
    unsafe { dst.copy_from_nonoverlapping(src, N) }
}

#[inline(never)]
unsafe fn through(matches: &[Match], mut at: *mut u8, copy: RawCopy) {
    // SAFETY: see `decode`.
    unsafe { each_match!(matches, at, |dst, src, N| copy(dst, src, N)) }
}

#[inline(never)]
unsafe fn through_rep_movsb(matches: &[Match], mut at: *mut u8) {
    // SAFETY: see `decode`.
    unsafe { each_match!(matches, at, |dst, src, N| rep_movsb(dst, src, N)) }
}
