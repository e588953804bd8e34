//! One thing that a text may mean, and why.

use std::collections::BTreeSet;

use offsetbench_report::cpu::Signature;

/// Every stepping that the tables or this site's runs know by its number. The brands of runs are
/// left out: a hypervisor or an uploader can make those up, and they would steer other people.
pub(super) type KnownSteppings = BTreeSet<Signature>;

#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub(crate) target: Target,
    pub(crate) basis: Basis,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Stepping(Signature),
    /// Its slug.
    Family(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    /// The text has its family and its model.
    Numbers,
    /// The text has bare numbers, which fit in this radix.
    Hex,
    Decimal,
    /// A product of this name was seen on the stepping.
    Product(String),
    /// The same, but the text has only a part of the name.
    Similar(String),
    /// The name follows the pattern of this series, and no dump confirms it.
    Rule(&'static str),
    /// A code name, a family's name, or what a compiler calls it.
    Name(&'static str),
}

impl Target {
    /// The address of its page.
    pub(crate) fn path(&self) -> String {
        match self {
            Self::Stepping(signature) => format!("/cpus/{signature}"),
            Self::Family(slug) => format!("/families/{slug}"),
        }
    }
}

impl Basis {
    /// Whether the candidate is an inference, which must be shown with its reason.
    pub(crate) fn is_guess(&self) -> bool {
        matches!(self, Self::Similar(_) | Self::Rule(_))
    }

    /// The name in our tables that the text matched.
    pub(crate) fn name(&self) -> Option<&str> {
        match self {
            Self::Numbers | Self::Hex | Self::Decimal => None,
            Self::Product(name) | Self::Similar(name) => Some(name),
            Self::Rule(name) | Self::Name(name) => Some(name),
        }
    }
}

impl Candidate {
    pub(crate) fn new(signature: Signature, basis: Basis) -> Self {
        Self { target: Target::Stepping(signature), basis }
    }

    /// `None` for a whole family.
    pub(crate) fn signature(&self) -> Option<Signature> {
        match self.target {
            Target::Stepping(signature) => Some(signature),
            Target::Family(_) => None,
        }
    }

    pub(super) fn is_zen(&self) -> bool {
        self.signature().is_some_and(Signature::is_zen)
    }

    /// Whether `other` is a stepping of the same model as this, or of the family that this is.
    pub(super) fn covers(&self, other: &Self) -> bool {
        other.signature().is_some_and(|other| match &self.target {
            Target::Stepping(own) => Signature { stepping: other.stepping, ..*own } == other,
            Target::Family(slug) => other.family_slug() == *slug,
        })
    }
}
