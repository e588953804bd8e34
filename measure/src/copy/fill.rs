//! The ways to fill memory with one byte.

use std::arch::asm;
use std::arch::x86_64::{__m128i, __m256i, __m512i, _mm_sfence};
use std::ffi::c_int;
use std::hint::black_box;

use super::registers::{Register, splat, store, stream};
use crate::host;

/// # Safety
/// `dst` holds `len` bytes.
type RawFill = unsafe extern "C" fn(dst: *mut u8, byte: c_int, len: usize) -> *mut u8;

/// A fill that this CPU can run.
#[derive(Clone, Copy)]
pub(crate) struct FillFn(pub(super) RawFill);

impl FillFn {
    pub(crate) const REP_STOSB: Self = Self(rep_stosb);

    /// The host library's own `memset`; `None` in a static build.
    pub(crate) fn libc() -> Option<Self> {
        let address = host::libc_symbol(c"memset")?;
        // SAFETY: this is the C library's `memset`.
        Some(unsafe { Self::at(address.as_ptr()) })
    }

    /// # Safety
    /// `address` must be that of a function with the signature and the contract of `memset`.
    pub(crate) unsafe fn at(address: *mut libc::c_void) -> Self {
        // SAFETY: `RawFill` repeats that signature and that contract.
        Self(unsafe { std::mem::transmute::<*mut libc::c_void, RawFill>(address) })
    }

    /// Fills `dst` with `byte`, and gives the address that the routine returned.
    pub(crate) fn call(self, dst: &mut [u8], byte: u8) -> usize {
        // SAFETY: as in `repeat`.
        unsafe { black_box(self.0)(dst.as_mut_ptr(), byte.into(), dst.len()) }.addr()
    }

    /// Fills `dst` with `byte`, `times` times.
    #[inline(always)]
    pub(crate) fn repeat(self, dst: &mut [u8], byte: u8, times: usize) {
        // An opaque pointer can be neither inlined nor optimised away.
        let fill = black_box(self.0);
        for _ in 0..times {
            // SAFETY: the length is the slice's, and each constructor checks the CPU features that
            // its routine needs.
            unsafe { fill(dst.as_mut_ptr(), byte.into(), dst.len()) };
        }
    }
}

unsafe extern "C" fn rep_stosb(dst: *mut u8, byte: c_int, len: usize) -> *mut u8 {
    // SAFETY: stores exactly `len` bytes, upwards: the ABI keeps the direction flag clear.
    unsafe {
        asm!(
            "rep stosb",
            inout("rdi") dst => _, in("eax") byte, inout("rcx") len => _,
            options(nostack, preserves_flags),
        );
    }
    dst
}

pub(super) unsafe extern "C" fn sse2<const STREAM: bool>(
    dst: *mut u8,
    byte: c_int,
    len: usize,
) -> *mut u8 {
    // SAFETY: the same contract; x86-64 always has SSE2.
    unsafe { fill::<__m128i, STREAM>(dst, byte as u8, len) }
}

#[target_feature(enable = "avx2")]
pub(super) unsafe extern "C" fn avx2<const STREAM: bool>(
    dst: *mut u8,
    byte: c_int,
    len: usize,
) -> *mut u8 {
    // SAFETY: the same contract; the caller checked for AVX2.
    unsafe { fill::<__m256i, STREAM>(dst, byte as u8, len) }
}

#[target_feature(enable = "avx512f")]
pub(super) unsafe extern "C" fn avx512<const STREAM: bool>(
    dst: *mut u8,
    byte: c_int,
    len: usize,
) -> *mut u8 {
    // SAFETY: the same contract; the caller checked for AVX-512.
    unsafe { fill::<__m512i, STREAM>(dst, byte as u8, len) }
}

/// Aligned stores, with ends that overlap them.
#[inline(always)]
unsafe fn fill<R: Register, const STREAM: bool>(dst: *mut u8, byte: u8, len: usize) -> *mut u8 {
    let width = size_of::<R>();
    if len < 4 * width {
        // SAFETY: the same contract.
        return unsafe { fill_short(dst, byte, len) };
    }
    // SAFETY: `len` holds four registers, and each group of four starts at or before `tail`. In the
    // loop, `at` is aligned to `width`.
    unsafe {
        let (four, tail) = (splat::<R, 4>(byte), dst.add(len - 4 * width));
        store(dst, splat::<R, 1>(byte));
        let mut at = dst.add(width - dst.addr() % width);
        while at < tail {
            if STREAM {
                stream(at, four);
            } else {
                store(at, four);
            }
            at = at.add(4 * width);
        }
        if STREAM {
            _mm_sfence();
        }
        store(tail, four);
    }
    dst
}

/// For fewer bytes than one pass of the unrolled loop stores.
#[inline(always)]
unsafe fn fill_short(dst: *mut u8, byte: u8, len: usize) -> *mut u8 {
    let width = size_of::<__m128i>();
    // SAFETY: `len` holds a register where one is stored, and the last one ends at `len`.
    unsafe {
        if len < width {
            return rep_stosb(dst, byte.into(), len);
        }
        for at in (0..len).step_by(width) {
            store(dst.add(at.min(len - width)), splat::<__m128i, 1>(byte));
        }
    }
    dst
}
