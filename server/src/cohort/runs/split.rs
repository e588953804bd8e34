//! The facts by which a cohort can be split.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Split {
    Microcode,
    Flags,
    CoreKind,
    Libc,
    Kernel,
    HugePages,
    Mitigations,
}

impl Split {
    /// In the order of their declaration.
    pub(crate) const ALL: [Self; 7] = [
        Self::Microcode,
        Self::Flags,
        Self::CoreKind,
        Self::Libc,
        Self::Kernel,
        Self::HugePages,
        Self::Mitigations,
    ];

    /// The value of `?by=`.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Microcode => "microcode",
            Self::Flags => "flags",
            Self::CoreKind => "core",
            Self::Libc => "libc",
            Self::Kernel => "kernel",
            Self::HugePages => "hugepages",
            Self::Mitigations => "mitigations",
        }
    }

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Microcode => "Microcode",
            Self::Flags => "ERMS/FSRM",
            Self::CoreKind => "Core kind",
            Self::Libc => "libc build",
            Self::Kernel => "Kernel",
            Self::HugePages => "Huge pages",
            Self::Mitigations => "Mitigations",
        }
    }
}

/// The facts that a verdict can depend on. Where two fit equally well, the earlier one is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fact {
    Microcode,
    /// ERMS and FSRM, which firmware sets.
    Flags,
    Libc,
    Stepping,
}

impl Fact {
    /// As in the API and, but for the stepping, in a page's `?by=`.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Microcode => "microcode",
            Self::Flags => "flags",
            Self::Libc => "libc",
            Self::Stepping => "stepping",
        }
    }
}
