//! The steppings and families that a lookup lists, each with its reason and its standing.

use offsetbench_report::cpu::family_name;

use crate::cohort::Index;
use crate::document::{Known, what_is_known};
use crate::lookup::{Basis, Candidate, Target};
use crate::products::known_as;

pub(super) struct CpuOffer {
    pub(super) href: String,
    pub(super) name: String,
    /// What the stepping is, in a line.
    pub(super) detail: String,
    pub(super) reason: Option<String>,
    pub(super) known: Vec<Known>,
}

impl CpuOffer {
    pub(super) fn of(candidate: &Candidate, index: &Index) -> Self {
        let (href, reason) = (candidate.target.path(), reason(&candidate.basis));
        match candidate.target {
            Target::Stepping(signature) => {
                let mut details = Vec::from_iter(known_as(signature).map(str::to_owned));
                details.extend(family_name(&signature.family_slug()));
                details.push(signature.to_string());
                let known = what_is_known(index, signature);
                Self { href, name: signature.title(), detail: details.join(" · "), reason, known }
            }
            Target::Family(ref slug) => {
                let name = family_name(slug).unwrap_or_default();
                Self { href, name, detail: "The whole family".into(), reason, known: Vec::new() }
            }
        }
    }
}

fn reason(basis: &Basis) -> Option<String> {
    Some(match basis {
        Basis::Numbers => return None,
        Basis::Hex => "If the numbers are hexadecimal.".into(),
        Basis::Decimal => "If the numbers are decimal.".into(),
        Basis::Product(name) => format!("The {name} has been seen on it."),
        Basis::Similar(name) => format!("If you mean the {name}."),
        Basis::Rule(series) => format!("By a naming rule, for the series “{series}”."),
        Basis::Name(name) => format!("The text has the name “{name}”."),
    })
}
