//! One copy loop for every register width: unrolled, with aligned stores, and ends that overlap
//! the body.
//!
//! Every function here needs `len` valid bytes at both pointers, without overlap.

use std::arch::asm;
use std::arch::x86_64::{
    __m128i, __m256i, __m512i, _mm_sfence, _mm_stream_si128, _mm256_stream_si256,
    _mm512_stream_si512,
};

/// Going forwards at a distance under this, each load would wait on the stores just before it,
/// whose addresses match in their low twelve bits.
const BACKWARDS_BELOW: usize = 256;

trait Register: Copy {
    /// Stores past the caches, to an aligned address.
    unsafe fn stream(to: *mut Self, value: Self);
    /// Copies at most one register's width.
    unsafe fn copy_within_one(dst: *mut u8, src: *const u8, len: usize);
}

macro_rules! register {
    ($register:ty, $stream:path, $half:ty) => {
        impl Register for $register {
            #[inline(always)]
            unsafe fn stream(to: *mut Self, value: Self) {
                // SAFETY: the caller vouches for the address and the CPU feature.
                unsafe { $stream(to, value) }
            }

            #[inline(always)]
            unsafe fn copy_within_one(dst: *mut u8, src: *const u8, len: usize) {
                // SAFETY: `len` is at most two halves, and `ends` gets at least one.
                unsafe {
                    if len >= size_of::<$half>() {
                        ends::<$half, 1>(dst, src, len)
                    } else {
                        <$half>::copy_within_one(dst, src, len)
                    }
                }
            }
        }
    };
}

register!(__m512i, _mm512_stream_si512, __m256i);
register!(__m256i, _mm256_stream_si256, __m128i);
register!(__m128i, _mm_stream_si128, u64);

impl Register for u64 {
    unsafe fn stream(_: *mut Self, _: Self) {
        unreachable!("the integer loop never streams");
    }

    #[inline(always)]
    unsafe fn copy_within_one(dst: *mut u8, src: *const u8, len: usize) {
        // SAFETY: the same contract.
        unsafe { short(dst, src, len) }
    }
}

pub(super) unsafe extern "C" fn movq(dst: *mut u8, src: *const u8, len: usize) -> *mut u8 {
    // SAFETY: the same contract.
    unsafe { copy::<u64, false>(dst, src, len) }
}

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

/// At most eight bytes.
#[inline(always)]
pub(super) unsafe fn short(dst: *mut u8, src: *const u8, len: usize) {
    // SAFETY: each arm has between one and two of its units.
    unsafe {
        match len {
            4.. => ends::<u32, 1>(dst, src, len),
            2.. => ends::<u16, 1>(dst, src, len),
            1 => *dst = *src,
            0 => {}
        }
    }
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
            R::copy_within_one(dst, src, len);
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

/// The first and the last `N` registers; `len` is from `N` to `2 * N` of them.
#[inline(always)]
unsafe fn ends<R: Copy, const N: usize>(dst: *mut u8, src: *const u8, len: usize) {
    let tail = len - N * size_of::<R>();
    // SAFETY: both groups lie within `len`.
    unsafe {
        let (first, last) = (load::<R, N>(src), load::<R, N>(src.add(tail)));
        store(dst, first);
        store(dst.add(tail), last);
    }
}

/// More than eight registers.
#[inline(always)]
unsafe fn forwards<R: Register, const STREAM: bool>(dst: *mut u8, src: *const u8, len: usize) {
    let (width, tail) = (size_of::<R>(), len - 4 * size_of::<R>());
    // SAFETY: each group of four starts at or before `tail`; `dst + at` is aligned to `width`.
    unsafe {
        let (first, last) = (load::<R, 1>(src), load::<R, 4>(src.add(tail)));
        let mut at = width - dst.addr() % width;
        while at < tail {
            let (to, group) = (dst.add(at).cast::<R>(), load::<R, 4>(src.add(at)));
            if STREAM {
                R::stream(to, group.0);
                R::stream(to.add(1), group.1);
                R::stream(to.add(2), group.2);
                R::stream(to.add(3), group.3);
            } else {
                store(to.cast(), group);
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

/// Up to four registers. Spelt out rather than an array, which a build for size would keep in
/// memory and walk with a loop.
#[derive(Clone, Copy)]
struct Group<R, const N: usize>(R, R, R, R);

#[inline(always)]
unsafe fn load<R: Copy, const N: usize>(from: *const u8) -> Group<R, N> {
    let from = from.cast::<R>();
    // SAFETY: the caller has `N` registers' worth at `from`, and each index is under `N`.
    unsafe {
        Group(
            from.read_unaligned(),
            from.add(1 % N).read_unaligned(),
            from.add(2 % N).read_unaligned(),
            from.add(3 % N).read_unaligned(),
        )
    }
}

#[inline(always)]
unsafe fn store<R: Copy, const N: usize>(to: *mut u8, group: Group<R, N>) {
    let to = to.cast::<R>();
    // SAFETY: the caller has `N` registers' worth at `to`, and `N` is 1, 2 or 4.
    unsafe {
        store_one(to, group.0);
        if N > 1 {
            store_one(to.add(1), group.1);
        }
        if N > 2 {
            store_one(to.add(2), group.2);
            store_one(to.add(3), group.3);
        }
    }
}

#[inline(always)]
unsafe fn store_one<R>(to: *mut R, value: R) {
    // SAFETY: the caller has one register's worth at `to`.
    unsafe { to.write_unaligned(value) }
    // Or the compiler would merge stores into wider ones, and the loop into a `memcpy` call.
    // SAFETY: it is no instruction at all.
    unsafe { asm!("", options(nostack, preserves_flags)) }
}
