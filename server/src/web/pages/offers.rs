//! The steppings and families that a lookup lists, each with its reason and its standing.

use offsetbench_report::cpu::family_name;

use crate::cohort::Index;
use crate::document::{Known, what_is_known};
use crate::lookup::{Answer, Basis, Candidate};
use crate::products::known_as;

pub(super) struct Offer {
    pub(super) href: String,
    pub(super) name: String,
    /// What the stepping is, in a line.
    pub(super) detail: String,
    pub(super) reason: Option<String>,
    pub(super) known: Vec<Known>,
}

pub(super) fn offers(answer: &Answer, index: &Index) -> Vec<Offer> {
    let steppings = answer.steppings.iter().map(|candidate| stepping(candidate, index));
    steppings.chain(answer.families.iter().map(|slug| family(slug))).collect()
}

fn stepping(Candidate { signature, basis }: &Candidate, index: &Index) -> Offer {
    let mut details = Vec::from_iter(known_as(*signature).map(str::to_owned));
    details.extend(family_name(&signature.family_slug()));
    details.push(signature.to_string());
    Offer {
        href: format!("/cpus/{signature}"),
        name: signature.title(),
        detail: details.join(" · "),
        reason: reason(basis),
        known: what_is_known(index, *signature),
    }
}

fn family(slug: &str) -> Offer {
    Offer {
        href: format!("/families/{slug}"),
        name: family_name(slug).unwrap_or_default(),
        detail: "The whole family".into(),
        reason: None,
        known: Vec::new(),
    }
}

fn reason(basis: &Basis) -> Option<String> {
    match basis {
        Basis::Numbers | Basis::Codename => None,
        Basis::Hex => Some("If the numbers are hexadecimal.".into()),
        Basis::Decimal => Some("If the numbers are decimal.".into()),
        Basis::Product(name) => Some(format!("The {name} has been seen on it.")),
        Basis::Similar(name) => Some(format!("If you mean the {name}.")),
        Basis::Rule(series) => Some(format!(
            "By a naming rule ({series}): our table does not list this product itself."
        )),
    }
}
