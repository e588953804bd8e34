//! What can be set in a program's environment to keep it out of a window, and what that costs.

use super::tunable::Tunable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CureSetting {
    Tunable(Tunable),
    /// Large blocks then come from the heap, and no longer all start 16 bytes into a page.
    NoMmap,
    Jemalloc,
}

impl CureSetting {
    /// It holds a list, with colons between the items.
    pub fn variable(self) -> &'static str {
        match self {
            Self::Tunable(_) | Self::NoMmap => "GLIBC_TUNABLES",
            Self::Jemalloc => "LD_PRELOAD",
        }
    }

    /// What to add to the end of that list.
    pub fn value(self) -> &'static str {
        match self {
            Self::Tunable(tunable) => tunable.setting(),
            Self::NoMmap => "glibc.malloc.mmap_max=0",
            Self::Jemalloc => "libjemalloc.so.2",
        }
    }

    /// What it does and costs on any machine, in whole sentences.
    pub fn cost(self) -> &'static str {
        match self {
            Self::Tunable(tunable) if tunable.covers_large_copies() => {
                "glibc then copies with its vector loop at every size. Outside the window, copies \
                 larger than the cache get slower. Some builds before 2.41 go back to rep movsb \
                 from 4 GiB."
            }
            Self::Tunable(_) => {
                "glibc then copies with its vector loop. A run of offsetbench measures what that \
                 costs outside the window."
            }
            Self::NoMmap => {
                "malloc then takes large blocks from its heap, at offsets that depend on what came \
                 before. Memory that is freed stays in the process."
            }
            Self::Jemalloc => {
                "jemalloc starts large blocks at other offsets than malloc does. It replaces the \
                 whole allocator, so memory use and the speed of other code change too."
            }
        }
    }
}
