//! Makes one call, and looks at every byte that it should have written and at those around them.
//!
//! The C library may be the very thing under test, so the buffers are prepared with our own loops.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::case::TimedCase;
use crate::copy::{CopyOrFill, FillFn, Isa};
use crate::memory::PAGE;

/// The bytes repeat after this many. It is a prime, so that a page or a line that lands in the
/// wrong place shows.
const PERIOD: usize = 4099;
/// What the destination and a page on each side of it hold before the call. No right byte has it.
const UNTOUCHED: u8 = 0xff;

/// What a call did wrong.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Fault {
    /// The index of the first one.
    WrongByte(usize),
    WroteBefore,
    WroteAfter,
    ChangedSource,
    WrongReturnValue,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WrongByte(index) => write!(f, "left byte {index} of the destination wrong"),
            Self::WroteBefore => f.write_str("wrote before the start of the destination"),
            Self::WroteAfter => f.write_str("wrote past the end of the destination"),
            Self::ChangedSource => f.write_str("changed the source"),
            Self::WrongReturnValue => f.write_str("did not return the destination"),
        }
    }
}

/// Both halves must be three pages longer than the case.
pub(super) fn first_fault(
    call: CopyOrFill,
    case: &TimedCase,
    sources: &mut [u8],
    destinations: &mut [u8],
) -> Option<Fault> {
    let len = case.size.bytes();
    let start = PAGE + case.dst_offset().index();
    let surroundings = &mut destinations[..start + len + PAGE];
    FillFn::REP_STOSB.call(surroundings, UNTOUCHED);
    let (before, rest) = surroundings.split_at_mut(start);
    let (dst, after) = rest.split_at_mut(len);

    let (right_bytes, returned) = match call {
        CopyOrFill::Fill(fill) => ([case.byte; PERIOD], fill.call(dst, case.byte)),
        CopyOrFill::Copy(copy) => {
            let mut rng = fastrand::Rng::with_seed(case.size.0);
            let pattern = std::array::from_fn(|_| rng.u8(..UNTOUCHED));
            let src = &mut sources[PAGE + case.src_offset.index()..][..len];
            let own_loop = Isa::best().vector();
            for chunk in src.chunks_mut(PERIOD) {
                own_loop.call(chunk, &pattern[..chunk.len()]);
            }
            let returned = copy.call(dst, src);
            if first_difference(src, &pattern).is_some() {
                return Some(Fault::ChangedSource);
            }
            (pattern, returned)
        }
    };

    let is_touched = |bytes: &[u8]| first_difference(bytes, &[UNTOUCHED; PERIOD]).is_some();
    if let Some(index) = first_difference(dst, &right_bytes) {
        Some(Fault::WrongByte(index))
    } else if is_touched(before) {
        Some(Fault::WroteBefore)
    } else if is_touched(after) {
        Some(Fault::WroteAfter)
    } else if returned != dst.as_ptr().addr() {
        Some(Fault::WrongReturnValue)
    } else {
        None
    }
}

/// Where `bytes` first differ from repetitions of `pattern`.
fn first_difference(bytes: &[u8], pattern: &[u8; PERIOD]) -> Option<usize> {
    // A faulty call may have written where the compiler believes that nothing has changed.
    let mut chunks = std::hint::black_box(bytes).chunks(PERIOD).enumerate();
    let (number, chunk) = chunks.find(|(_, chunk)| **chunk != pattern[..chunk.len()])?;
    let within = chunk.iter().zip(pattern).position(|(found, right)| found != right)?;
    Some(number * PERIOD + within)
}
