//! The copy routines under test, behind one safe type.

#![allow(unsafe_code)]

mod loops;
pub(super) mod lz;
mod trace;

use std::arch::asm;
use std::hint::black_box;

use super::host;

/// # Safety
/// Both ranges hold `len` bytes, and they do not overlap.
pub(super) type RawCopy = unsafe extern "C" fn(dst: *mut u8, src: *const u8, len: usize) -> *mut u8;

/// A routine that this CPU can run.
#[derive(Clone, Copy)]
pub(super) struct CopyFn(RawCopy);

impl CopyFn {
    pub(super) const REP_MOVSB: Self = Self(rep_movsb);
    pub(super) const REP_MOVSQ: Self = Self(rep_movsq);
    pub(super) const MOVQ_LOOP: Self = Self(loops::movq);

    /// The host library's own `memcpy`; `None` in a static build.
    pub(super) fn libc() -> Option<Self> {
        let address = host::libc_symbol(c"memcpy")?;
        // SAFETY: this is the C library's `memcpy`, whose signature and contract `RawCopy` repeats.
        Some(Self(unsafe { std::mem::transmute::<*mut libc::c_void, RawCopy>(address.as_ptr()) }))
    }

    /// Copies `src` over `dst`, which is as long, `times` times.
    #[inline(always)]
    pub(super) fn repeat(self, dst: &mut [u8], src: &[u8], times: usize) {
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

/// A vector instruction set that this CPU and kernel support.
#[derive(Clone, Copy)]
pub(super) struct Isa {
    name: &'static str,
    cached: RawCopy,
    streaming: RawCopy,
}

impl Isa {
    /// The widest last.
    fn supported() -> impl Iterator<Item = Self> {
        let avx512 = is_x86_feature_detected!("avx512f");
        let isa = |name, cached: RawCopy, streaming: RawCopy| Self { name, cached, streaming };
        [
            Some(isa("sse2", loops::sse2::<false>, loops::sse2::<true>)),
            is_x86_feature_detected!("avx2").then_some(isa(
                "avx2",
                loops::avx2::<false>,
                loops::avx2::<true>,
            )),
            avx512.then_some(isa("avx512", loops::avx512::<false>, loops::avx512::<true>)),
        ]
        .into_iter()
        .flatten()
    }

    pub(super) fn best() -> Self {
        // Before Zen 4 and Sapphire Rapids, the first parts with both of these, 512-bit copies
        // lower the clock or run slower than 256-bit ones.
        let wide_pays =
            is_x86_feature_detected!("avx512vbmi2") && is_x86_feature_detected!("avx512bf16");
        let fastest = Self::supported().filter(|isa| wide_pays || isa.name != "avx512").last();
        fastest.expect("SSE2 is always there")
    }

    pub(super) fn name(self) -> &'static str {
        self.name
    }

    pub(super) fn vector(self) -> CopyFn {
        CopyFn(self.cached)
    }

    pub(super) fn non_temporal(self) -> CopyFn {
        CopyFn(self.streaming)
    }
}

#[inline(always)]
unsafe extern "C" fn rep_movsb(dst: *mut u8, src: *const u8, len: usize) -> *mut u8 {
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
        loops::short(dst.add(whole), src.add(whole), len - whole);
    }
    dst
}

#[cfg(test)]
mod tests {
    use rustix::mm::{MprotectFlags, mprotect};

    use super::super::memory::{PAGE, Pages};
    use super::*;

    const ROOM: usize = 5 * PAGE;

    /// `ROOM` bytes between two pages that fault when touched.
    fn guarded() -> Pages {
        let mut pages = Pages::touched(ROOM + 2 * PAGE).unwrap();
        pages.fill_with(|| fastrand::u8(..));
        for guard in [0, PAGE + ROOM] {
            // SAFETY: the page is part of `pages`, and only a faulty routine touches it again.
            unsafe { mprotect(pages.as_mut_ptr().add(guard).cast(), PAGE, MprotectFlags::empty()) }
                .unwrap();
        }
        pages
    }

    #[test]
    fn every_routine_copies_exactly_its_bytes() {
        fastrand::seed(1);
        let mut routines =
            vec![CopyFn::REP_MOVSB, CopyFn::REP_MOVSQ, CopyFn::MOVQ_LOOP, CopyFn::libc().unwrap()];
        routines.extend(Isa::supported().flat_map(|isa| [isa.vector(), isa.non_temporal()]));
        let (source, mut target) = (guarded(), guarded());
        let (source, target) = (&source[PAGE..][..ROOM], &mut target[PAGE..][..ROOM]);
        let background = target.to_vec();

        for len in (0..=1100).chain([2047, 2048, 2113, 4095, 4096, 4097, 8191, 12345]) {
            let last = ROOM - len;
            // Against each guard, and at distances on both sides of the switch to copying backwards.
            let mut places = vec![
                (0, 0),
                (last, last),
                (0, last),
                (last, 0),
                (0, 1),
                (3, 34),
                (7, 262),
                (7, 263),
            ];
            places.push((fastrand::usize(..=last), fastrand::usize(..=last)));
            for (from, to) in places {
                let mut expected = background.clone();
                expected[to..][..len].copy_from_slice(&source[from..][..len]);
                for (index, routine) in routines.iter().enumerate() {
                    target.copy_from_slice(&background);
                    routine.repeat(&mut target[to..][..len], &source[from..][..len], 1);
                    assert!(
                        *target == expected,
                        "routine {index}: {len} bytes from {from} to {to}"
                    );
                }
            }
        }
    }

    #[test]
    fn tracing_tells_rep_movsb_from_other_ways_to_copy() {
        let (source, mut target) = (guarded(), guarded());
        let (source, target) = (&source[PAGE..][..ROOM], &mut target[PAGE..][..ROOM]);
        for len in [2048, 3 * PAGE] {
            let mut trace =
                |routine: CopyFn| routine.uses_rep_movsb(target, &source[..len]).unwrap();
            assert!(trace(CopyFn::REP_MOVSB));
            assert!(!trace(CopyFn::REP_MOVSQ));
            assert!(!trace(Isa::best().vector()));
        }
    }
}
