//! What reading a paste can give.

use crate::cpu::signature::{Signature, Vendor};

/// Several times the `/proc/cpuinfo` of 512 logical CPUs.
pub const PASTE_LINES: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pasted {
    /// Such as `AuthenticAMD`.
    pub vendor_id: String,
    pub signature: Signature,
}

impl Pasted {
    pub(super) fn of(signature: Signature) -> Self {
        Self { vendor_id: signature.vendor.id().unwrap_or_default().into(), signature }
    }
}

/// The messages never quote the paste.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PasteError {
    #[error("this is not an x86 CPU, so it has no `rep movsb`")]
    NotX86,
    #[error(
        "the text has no vendor, CPU family, model or stepping; paste `lscpu` or `/proc/cpuinfo`"
    )]
    NoFields,
    #[error("the text lacks the {}; paste all of `lscpu` or `/proc/cpuinfo`", .0.join(" and the "))]
    Missing(Vec<&'static str>),
    #[error("the {0} is not a number that a CPU can report")]
    Unreadable(&'static str),
    #[error("the text gives more than one {0}; paste one machine at a time")]
    Several(&'static str),
    #[error(
        "the text is longer than the limit of {PASTE_LINES} lines; paste the part about the CPU"
    )]
    TooManyLines,
}

/// The parts of a signature that a text gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Partial {
    pub vendor: Option<Vendor>,
    pub family: Option<u16>,
    pub model: Option<u8>,
    pub stepping: Option<u8>,
}

impl Partial {
    /// Whether `signature` agrees with every part that is given.
    pub fn admits(self, signature: Signature) -> bool {
        self.vendor.is_none_or(|vendor| vendor == signature.vendor)
            && self.family.is_none_or(|family| family == signature.family)
            && self.model.is_none_or(|model| model == signature.model)
            && self.stepping.is_none_or(|stepping| stepping == signature.stepping)
    }

    pub(super) fn lacks_only_the_stepping(self) -> bool {
        self.family.is_some() && self.model.is_some() && self.stepping.is_none()
    }

    /// Fills what this lacks from `other`.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            vendor: self.vendor.or(other.vendor),
            family: self.family.or(other.family),
            model: self.model.or(other.model),
            stepping: self.stepping.or(other.stepping),
        }
    }
}
