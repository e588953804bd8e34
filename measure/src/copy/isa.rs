//! Chooses the widest vector loops that pay on this CPU.

use super::fill::{self, FillFn};
use super::routine::CopyFn;
use super::{interleaved, loops};

/// A vector instruction set that this CPU and kernel support.
#[derive(Clone, Copy)]
pub(crate) struct Isa(Width);

#[derive(Clone, Copy, PartialEq)]
enum Width {
    Sse2,
    Avx2,
    Avx512,
}

impl Isa {
    /// The widest last.
    pub(super) fn supported() -> impl Iterator<Item = Self> {
        let avx2 = is_x86_feature_detected!("avx2").then_some(Width::Avx2);
        let avx512 = is_x86_feature_detected!("avx512f").then_some(Width::Avx512);
        [Width::Sse2].into_iter().chain(avx2).chain(avx512).map(Self)
    }

    pub(crate) fn best() -> Self {
        // Before Zen 4 and Sapphire Rapids, the first parts with both of these, 512-bit copies
        // lower the clock or run slower than 256-bit ones.
        let wide_pays =
            is_x86_feature_detected!("avx512vbmi2") && is_x86_feature_detected!("avx512bf16");
        let fastest = Self::supported().filter(|isa| wide_pays || isa.0 != Width::Avx512).last();
        fastest.expect("SSE2 is always there")
    }

    pub(crate) fn name(self) -> &'static str {
        match self.0 {
            Width::Sse2 => "sse2",
            Width::Avx2 => "avx2",
            Width::Avx512 => "avx512",
        }
    }

    pub(crate) fn vector(self) -> CopyFn {
        self.copy::<false>()
    }

    /// One page at a time.
    pub(crate) fn non_temporal(self) -> CopyFn {
        self.copy::<true>()
    }

    pub(crate) fn non_temporal_2_pages(self) -> CopyFn {
        self.interleaved::<2>()
    }

    pub(crate) fn non_temporal_4_pages(self) -> CopyFn {
        self.interleaved::<4>()
    }

    pub(crate) fn vector_fill(self) -> FillFn {
        self.fill::<false>()
    }

    pub(crate) fn non_temporal_fill(self) -> FillFn {
        self.fill::<true>()
    }

    fn copy<const STREAM: bool>(self) -> CopyFn {
        CopyFn(match self.0 {
            Width::Sse2 => loops::sse2::<STREAM>,
            Width::Avx2 => loops::avx2::<STREAM>,
            Width::Avx512 => loops::avx512::<STREAM>,
        })
    }

    fn interleaved<const PAGES: usize>(self) -> CopyFn {
        CopyFn(match self.0 {
            Width::Sse2 => interleaved::sse2::<PAGES>,
            Width::Avx2 => interleaved::avx2::<PAGES>,
            Width::Avx512 => interleaved::avx512::<PAGES>,
        })
    }

    fn fill<const STREAM: bool>(self) -> FillFn {
        FillFn(match self.0 {
            Width::Sse2 => fill::sse2::<STREAM>,
            Width::Avx2 => fill::avx2::<STREAM>,
            Width::Avx512 => fill::avx512::<STREAM>,
        })
    }
}
