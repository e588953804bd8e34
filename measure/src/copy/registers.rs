//! Loads and stores of whole registers, from which the loops are built.

use std::arch::asm;
use std::arch::x86_64::{
    __m128i, __m256i, __m512i, _mm_set1_epi8, _mm_stream_si128, _mm256_set1_epi8,
    _mm256_stream_si256, _mm512_set1_epi8, _mm512_stream_si512,
};

pub(crate) const CACHE_LINE: usize = 64;

pub(super) trait Register: Copy {
    /// With `byte` in every byte.
    unsafe fn splat(byte: u8) -> Self;
    /// Stores past the caches, to an aligned address.
    unsafe fn stream(to: *mut Self, value: Self);
}

macro_rules! register {
    ($register:ty, $splat:path, $stream:path) => {
        impl Register for $register {
            #[inline(always)]
            unsafe fn splat(byte: u8) -> Self {
                // SAFETY: the caller vouches for the CPU feature.
                unsafe { $splat(byte.cast_signed()) }
            }

            #[inline(always)]
            unsafe fn stream(to: *mut Self, value: Self) {
                // SAFETY: the caller vouches for the address and the CPU feature.
                unsafe { $stream(to, value) }
            }
        }
    };
}

register!(__m512i, _mm512_set1_epi8, _mm512_stream_si512);
register!(__m256i, _mm256_set1_epi8, _mm256_stream_si256);
register!(__m128i, _mm_set1_epi8, _mm_stream_si128);

/// Fewer bytes than one register of type `R` holds.
#[inline(always)]
pub(super) unsafe fn short<R>(dst: *mut u8, src: *const u8, len: usize) {
    // SAFETY: each arm has between one and two of its units.
    unsafe {
        match len {
            32.. if size_of::<R>() > 32 => ends::<__m256i, 1>(dst, src, len),
            16.. if size_of::<R>() > 16 => ends::<__m128i, 1>(dst, src, len),
            8.. if size_of::<R>() > 8 => ends::<u64, 1>(dst, src, len),
            4.. => ends::<u32, 1>(dst, src, len),
            2.. => ends::<u16, 1>(dst, src, len),
            1 => *dst = *src,
            0 => {}
        }
    }
}

/// The first and the last `N` registers; `len` is from `N` to `2 * N` of them.
#[inline(always)]
pub(super) unsafe fn ends<R: Copy, const N: usize>(dst: *mut u8, src: *const u8, len: usize) {
    let tail = len - N * size_of::<R>();
    // SAFETY: both groups lie within `len`.
    unsafe {
        let (first, last) = (load::<R, N>(src), load::<R, N>(src.add(tail)));
        store(dst, first);
        store(dst.add(tail), last);
    }
}

/// Up to four registers. Spelt out rather than an array, which a build for size would keep in
/// memory and walk with a loop.
#[derive(Clone, Copy)]
pub(super) struct Registers<R, const N: usize>(R, R, R, R);

#[inline(always)]
pub(super) unsafe fn load<R: Copy, const N: usize>(from: *const u8) -> Registers<R, N> {
    let from = from.cast::<R>();
    // SAFETY: the caller has `N` registers' worth at `from`, and each index is under `N`.
    unsafe {
        Registers(
            from.read_unaligned(),
            from.add(1 % N).read_unaligned(),
            from.add(2 % N).read_unaligned(),
            from.add(3 % N).read_unaligned(),
        )
    }
}

#[inline(always)]
pub(super) unsafe fn store<R: Copy, const N: usize>(to: *mut u8, group: Registers<R, N>) {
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

/// Stores four registers past the caches, to an address aligned to one.
#[inline(always)]
pub(super) unsafe fn stream<R: Register>(to: *mut u8, group: Registers<R, 4>) {
    let to = to.cast::<R>();
    // SAFETY: the caller has four registers' worth at `to`, aligned, and the CPU feature.
    unsafe {
        R::stream(to, group.0);
        R::stream(to.add(1), group.1);
        R::stream(to.add(2), group.2);
        R::stream(to.add(3), group.3);
    }
}

/// `N` registers in which every byte is `byte`.
#[inline(always)]
pub(super) unsafe fn splat<R: Register, const N: usize>(byte: u8) -> Registers<R, N> {
    // SAFETY: the caller checked for the CPU feature.
    let value = unsafe { R::splat(byte) };
    Registers(value, value, value, value)
}
