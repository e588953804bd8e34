//! Non-temporal copies that take two or four pages in turn, as glibc's large copies do.
//!
//! Every function here needs `len` valid bytes at both pointers, without overlap.

use std::arch::x86_64::{__m128i, __m256i, __m512i, _mm_sfence};

use super::loops;
use super::registers::{CACHE_LINE, Register, load, stream};
use super::routine::RawCopy;
use crate::memory::PAGE;

pub(super) unsafe extern "C" fn sse2<const PAGES: usize>(
    dst: *mut u8,
    src: *const u8,
    len: usize,
) -> *mut u8 {
    // SAFETY: the same contract; x86-64 always has SSE2.
    unsafe { copy::<__m128i, PAGES>(dst, src, len, loops::sse2::<true>) }
}

#[target_feature(enable = "avx2")]
pub(super) unsafe extern "C" fn avx2<const PAGES: usize>(
    dst: *mut u8,
    src: *const u8,
    len: usize,
) -> *mut u8 {
    // SAFETY: the same contract; the caller checked for AVX2.
    unsafe { copy::<__m256i, PAGES>(dst, src, len, loops::avx2::<true>) }
}

#[target_feature(enable = "avx512f")]
pub(super) unsafe extern "C" fn avx512<const PAGES: usize>(
    dst: *mut u8,
    src: *const u8,
    len: usize,
) -> *mut u8 {
    // SAFETY: the same contract; the caller checked for AVX-512.
    unsafe { copy::<__m512i, PAGES>(dst, src, len, loops::avx512::<true>) }
}

/// `one_page` copies the bytes before the first whole cache line and after the last whole block.
#[inline(always)]
unsafe fn copy<R: Register, const PAGES: usize>(
    dst: *mut u8,
    src: *const u8,
    len: usize,
    one_page: RawCopy,
) -> *mut u8 {
    let (group, block) = (4 * size_of::<R>(), PAGES * PAGE);
    let mut done = (dst.addr().wrapping_neg() % CACHE_LINE).min(len);
    // SAFETY: each block lies within `len`, and starts on a cache line of the destination.
    unsafe {
        one_page(dst, src, done);
        while done + block <= len {
            let mut column = done;
            while column < done + PAGE {
                copy_column::<R, PAGES>(dst.add(column), src.add(column));
                column += group;
            }
            done += block;
        }
        one_page(dst.add(done), src.add(done), len - done);
        _mm_sfence();
    }
    dst
}

/// Four registers from each page. As in glibc, all loads come before the stores: otherwise each
/// load would wait on the store to the page before, even at distance 0.
#[inline(always)]
unsafe fn copy_column<R: Register, const PAGES: usize>(dst: *mut u8, src: *const u8) {
    // SAFETY: the caller has `PAGES` pages at both pointers, and `dst` is aligned.
    unsafe {
        let (first, second) = (load::<R, 4>(src), load::<R, 4>(src.add(PAGE)));
        if PAGES == 2 {
            stream(dst, first);
            stream(dst.add(PAGE), second);
        } else {
            let (third, fourth) =
                (load::<R, 4>(src.add(2 * PAGE)), load::<R, 4>(src.add(3 * PAGE)));
            stream(dst, first);
            stream(dst.add(PAGE), second);
            stream(dst.add(2 * PAGE), third);
            stream(dst.add(3 * PAGE), fourth);
        }
    }
}
