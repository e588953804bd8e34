//! A copy routine behind a safe type, and the routines that are one instruction.

use std::arch::asm;
use std::hint::black_box;

use super::registers::{self, CACHE_LINE};
use crate::host;

/// # Safety
/// Both ranges hold `len` bytes, and they do not overlap.
pub(super) type RawCopy = unsafe extern "C" fn(dst: *mut u8, src: *const u8, len: usize) -> *mut u8;

/// A routine that this CPU can run.
#[derive(Clone, Copy)]
pub(crate) struct CopyFn(pub(super) RawCopy);

impl CopyFn {
    pub(crate) const REP_MOVSB: Self = Self(rep_movsb);
    pub(crate) const REP_MOVSQ: Self = Self(rep_movsq);

    /// The host library's own `memcpy`; `None` in a static build.
    pub(crate) fn libc() -> Option<Self> {
        let address = host::libc_symbol(c"memcpy")?;
        // SAFETY: this is the C library's `memcpy`.
        Some(unsafe { Self::at(address.as_ptr()) })
    }

    /// # Safety
    /// `address` must be that of a function with the signature and the contract of `memcpy`.
    pub(crate) unsafe fn at(address: *mut libc::c_void) -> Self {
        // SAFETY: `RawCopy` repeats that signature and that contract.
        Self(unsafe { std::mem::transmute::<*mut libc::c_void, RawCopy>(address) })
    }

    /// Copies `src` over `dst`, which is as long, and gives the address that the routine returned.
    pub(crate) fn call(self, dst: &mut [u8], src: &[u8]) -> usize {
        assert_eq!(dst.len(), src.len());
        // SAFETY: as in `repeat`.
        unsafe { black_box(self.0)(dst.as_mut_ptr(), src.as_ptr(), src.len()) }.addr()
    }

    /// Copies `src` over `dst`, which is as long, `times` times.
    #[inline(always)]
    pub(crate) fn repeat(self, dst: &mut [u8], src: &[u8], times: usize) {
        assert_eq!(dst.len(), src.len());
        // An opaque pointer can be neither inlined nor optimised away.
        let copy = black_box(self.0);
        for _ in 0..times {
            // SAFETY: the slices are equally long and cannot overlap, and each constructor checks
            // the CPU features that its routine needs.
            unsafe { copy(dst.as_mut_ptr(), src.as_ptr(), src.len()) };
        }
    }
}

#[inline(always)]
pub(super) unsafe extern "C" fn rep_movsb(dst: *mut u8, src: *const u8, len: usize) -> *mut u8 {
    // SAFETY: moves exactly `len` bytes, upwards: the ABI keeps the direction flag clear.
    unsafe {
        asm!(
            "rep movsb",
            inout("rdi") dst => _, inout("rsi") src => _, inout("rcx") len => _,
            options(nostack, preserves_flags),
        );
    }
    dst
}

unsafe extern "C" fn rep_movsq(dst: *mut u8, src: *const u8, len: usize) -> *mut u8 {
    let whole = len & !7;
    // SAFETY: moves `whole` bytes upwards, then the fewer than eight that are left of `len`.
    unsafe {
        asm!(
            "rep movsq",
            inout("rdi") dst => _, inout("rsi") src => _, inout("rcx") len / 8 => _,
            options(nostack, preserves_flags),
        );
        registers::short::<u64>(dst.add(whole), src.add(whole), len - whole);
    }
    dst
}

/// Reads a byte of each cache line, as a program does that goes on to use what it wrote.
#[inline(always)]
pub(crate) fn read_lines(buffer: &[u8]) {
    let mut at = 0;
    while at < buffer.len() {
        // SAFETY: `at` lies within the buffer.
        unsafe { buffer.as_ptr().add(at).read_volatile() };
        at += CACHE_LINE;
    }
}
