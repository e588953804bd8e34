use offsetbench_report::cpu::Signature;

/// A stepping that fits, and why.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub(crate) signature: Signature,
    pub(crate) basis: MatchBasis,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum MatchBasis {
    /// The text has its family and its model.
    Numbers,
    /// The text has three numbers, which fit in this radix.
    Hex,
    Decimal,
    /// A product of this name was seen on the stepping.
    Product(String),
    /// The same, but the text has only the start of the name, or something like it.
    Similar(String),
    /// The name follows the pattern of this series. Nobody is known to have seen the product.
    Rule(&'static str),
    Codename,
}

impl MatchBasis {
    /// Whether the candidate is an inference, which must be shown with its reason.
    pub(crate) fn is_guess(&self) -> bool {
        matches!(self, Self::Similar(_) | Self::Rule(_))
    }

    pub(super) fn is_from_numbers(&self) -> bool {
        matches!(self, Self::Numbers | Self::Hex | Self::Decimal)
    }
}

/// Keeps one reason for each stepping, and a guess only if there is no other. Zen leads, since most readers come for it.
pub(super) fn tidied(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    candidates.sort_by_key(|one| (!one.signature.is_zen(), one.signature, one.basis.is_guess()));
    candidates.dedup_by_key(|candidate| candidate.signature);
    candidates
}
