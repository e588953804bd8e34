//! One copy loop for every register width: unrolled, with aligned stores, and ends that overlap
//! the body.
//!
//! Every function here needs `len` valid bytes at both pointers. They may overlap only if `len` is
//! more than eight registers and they lie less than [`BACKWARDS_BELOW`] bytes apart.

use std::arch::x86_64::{__m128i, __m256i, __m512i, _mm_sfence};

use super::registers::{CACHE_LINE, Register, ends, load, short, store, stream};

/// Going forwards at a distance under this, each load would wait on the stores just before it,
/// whose addresses match in their low twelve bits.
pub(super) const BACKWARDS_BELOW: usize = 256;

pub(super) unsafe extern "C" fn sse2<const STREAM: bool>(
    dst: *mut u8,
    src: *const u8,
    len: usize,
) -> *mut u8 {
    // SAFETY: the same contract; x86-64 always has SSE2.
    unsafe { copy::<__m128i, STREAM>(dst, src, len) }
}

#[target_feature(enable = "avx2")]
pub(super) unsafe extern "C" fn avx2<const STREAM: bool>(
    dst: *mut u8,
    src: *const u8,
    len: usize,
) -> *mut u8 {
    // SAFETY: the same contract; the caller checked for AVX2.
    unsafe { copy::<__m256i, STREAM>(dst, src, len) }
}

#[target_feature(enable = "avx512f")]
pub(super) unsafe extern "C" fn avx512<const STREAM: bool>(
    dst: *mut u8,
    src: *const u8,
    len: usize,
) -> *mut u8 {
    // SAFETY: the same contract; the caller checked for AVX-512.
    unsafe { copy::<__m512i, STREAM>(dst, src, len) }
}

#[inline(always)]
unsafe fn copy<R: Register, const STREAM: bool>(
    dst: *mut u8,
    src: *const u8,
    len: usize,
) -> *mut u8 {
    let width = size_of::<R>();
    // SAFETY: each arm is reached only with the lengths that its function asks for.
    unsafe {
        if len < width {
            short::<R>(dst, src, len);
        } else if len <= 2 * width {
            ends::<R, 1>(dst, src, len);
        } else if len <= 4 * width {
            ends::<R, 2>(dst, src, len);
        } else if len <= 8 * width {
            ends::<R, 4>(dst, src, len);
        } else if !STREAM && dst.addr().wrapping_sub(src.addr()) % 4096 < BACKWARDS_BELOW {
            backwards::<R>(dst, src, len);
        } else {
            forwards::<R, STREAM>(dst, src, len);
        }
    }
    dst
}

/// More than eight registers.
#[inline(always)]
unsafe fn forwards<R: Register, const STREAM: bool>(dst: *mut u8, src: *const u8, len: usize) {
    let (width, tail) = (size_of::<R>(), len - 4 * size_of::<R>());
    // SAFETY: each group of four starts at or before `tail`; `dst + at` is aligned to `width`.
    unsafe {
        let (first, last) = (load::<R, 1>(src), load::<R, 4>(src.add(tail)));
        let mut at = width - dst.addr() % width;
        // Non-temporal stores go out a line at a time, so their groups must not straddle lines.
        while STREAM && !(dst.addr() + at).is_multiple_of(CACHE_LINE) {
            store(dst.add(at), load::<R, 1>(src.add(at)));
            at += width;
        }
        while at < tail {
            let group = load::<R, 4>(src.add(at));
            if STREAM {
                stream(dst.add(at), group);
            } else {
                store(dst.add(at), group);
            }
            at += 4 * width;
        }
        if STREAM {
            _mm_sfence();
        }
        store(dst.add(tail), last);
        store(dst, first);
    }
}

/// More than eight registers.
#[inline(always)]
unsafe fn backwards<R: Register>(dst: *mut u8, src: *const u8, len: usize) {
    let width = size_of::<R>();
    // SAFETY: `end` is under `len`, and each group of four that ends there starts after 0.
    unsafe {
        let (first, last) = (load::<R, 4>(src), load::<R, 1>(src.add(len - width)));
        let mut end = len - 1 - (dst.addr() + len - 1) % width;
        while end > 4 * width {
            let (from, to) = (src.add(end), dst.add(end));
            let d = load::<R, 1>(from.sub(width));
            let c = load::<R, 1>(from.sub(2 * width));
            let b = load::<R, 1>(from.sub(3 * width));
            let a = load::<R, 1>(from.sub(4 * width));
            store(to.sub(width), d);
            store(to.sub(2 * width), c);
            store(to.sub(3 * width), b);
            store(to.sub(4 * width), a);
            end -= 4 * width;
        }
        store(dst, first);
        store(dst.add(len - width), last);
    }
}
