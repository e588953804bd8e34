//! The steppings and families that a lookup lists, each with its reason and its standing.

use offsetbench_report::cpu::family_name;

use crate::cohort::Index;
use crate::document::{Known, what_is_known};
use crate::lookup::{Candidate, LookupAnswer, MatchBasis};
use crate::products::known_as;

pub(super) struct CpuOffer {
    pub(super) href: String,
    pub(super) name: String,
    /// What the stepping is, in a line.
    pub(super) detail: String,
    pub(super) reason: Option<String>,
    pub(super) known: Vec<Known>,
}

pub(super) fn offers(answer: &LookupAnswer, index: &Index) -> Vec<CpuOffer> {
    let steppings = answer.steppings.iter().map(|candidate| stepping(candidate, index));
    steppings.chain(answer.families.iter().map(|slug| family(slug))).collect()
}

fn stepping(Candidate { signature, basis }: &Candidate, index: &Index) -> CpuOffer {
    let mut details = Vec::from_iter(known_as(*signature).map(str::to_owned));
    details.extend(family_name(&signature.family_slug()));
    details.push(signature.to_string());
    CpuOffer {
        href: format!("/cpus/{signature}"),
        name: signature.title(),
        detail: details.join(" · "),
        reason: reason(basis),
        known: what_is_known(index, *signature),
    }
}

fn family(slug: &str) -> CpuOffer {
    CpuOffer {
        href: format!("/families/{slug}"),
        name: family_name(slug).unwrap_or_default(),
        detail: "The whole family".into(),
        reason: None,
        known: Vec::new(),
    }
}

fn reason(basis: &MatchBasis) -> Option<String> {
    match basis {
        MatchBasis::Numbers | MatchBasis::Codename => None,
        MatchBasis::Hex => Some("If the numbers are hexadecimal.".into()),
        MatchBasis::Decimal => Some("If the numbers are decimal.".into()),
        MatchBasis::Product(name) => Some(format!("The {name} has been seen on it.")),
        MatchBasis::Similar(name) => Some(format!("If you mean the {name}.")),
        MatchBasis::Rule(series) => Some(format!(
            "By a naming rule ({series}): our table does not list this product on it."
        )),
    }
}
