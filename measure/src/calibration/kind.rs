//! The kinds of copy that a program can be found making.

use offsetbench_report::Size;

/// More than the caches hold. A larger copy or file costs the same for each byte.
pub(super) const UNCACHED: Size = Size::mib(48);
/// The most that is still mostly served by the caches.
const CACHED: Size = Size::mib(2);
/// Stands for the data behind a kernel's copy, of which nothing is known.
const PARTLY_CACHED: Size = Size::mib(8);
/// What a pipe holds unless it is enlarged.
const PIPE_CAPACITY: Size = Size::kib(64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CopyMethod {
    RepMovsb,
    /// Or any other `rep movs` of more than a byte at a time.
    RepMovsq,
    /// glibc's loops, which interleave pages.
    NonTemporal2Pages,
    NonTemporal4Pages,
    /// Whole system calls, as ptrace sees them.
    FileRead,
    FileWrite,
    PipeRead,
    PipeWrite,
    /// The kernel's copy alone, in any call, as perf sees it.
    KernelRead,
    KernelWrite,
}

impl CopyMethod {
    /// Whether the kernel copies to the program.
    pub fn is_read(self) -> bool {
        matches!(self, Self::FileRead | Self::PipeRead | Self::KernelRead)
    }

    pub fn is_non_temporal(self) -> bool {
        matches!(self, Self::NonTemporal2Pages | Self::NonTemporal4Pages)
    }

    /// Whether glibc's `memcpy` copies this way, and can be told to use its vector loop instead.
    pub fn has_vector_loop(self) -> bool {
        self == Self::RepMovsb || self.is_non_temporal()
    }
}

/// A kind of copy, by all that its cost depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CopyKind {
    pub method: CopyMethod,
    pub size: Size,
    /// How much data such copies go through before they come back to the same.
    pub span: Size,
    /// The most that the span may be.
    widest_span: Size,
    /// Whether the destination's pages are new.
    pub fresh: bool,
}

impl CopyKind {
    /// `reach` is how far apart the copies lay in the program's memory. The sizes are rounded, so
    /// that similar copies are measured only once.
    pub fn new(method: CopyMethod, bytes: u64, file_bytes: u64, reach: u64, fresh: bool) -> Self {
        let largest = match method {
            CopyMethod::PipeRead | CopyMethod::PipeWrite => PIPE_CAPACITY,
            _ => UNCACHED,
        };
        // A third more turns rounding down into rounding to the nearest power of two.
        let rounded =
            |bytes: u64| Size(1 << (bytes.clamp(64, 1 << 40) * 4 / 3).ilog2()).min(largest);
        let (size, span) = (rounded(bytes), rounded(bytes.max(file_bytes)));
        let (span, widest_span) = match method {
            CopyMethod::KernelRead | CopyMethod::KernelWrite => (span.max(PARTLY_CACHED), UNCACHED),
            _ => (span, span.max(rounded(reach))),
        };
        Self { method, size, span, widest_span, fresh }
    }

    /// The same copy with nothing else to slow it, where the distance counts most.
    pub fn in_cache(self) -> Self {
        let size = self.size.min(CACHED);
        Self { size, span: size, widest_span: size, fresh: false, ..self }
    }

    pub fn at_coldest(self) -> Self {
        Self { span: self.widest_span, ..self }
    }
}
