//! The parts that have a name, but that nobody has measured.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use offsetbench_report::Topic;
use offsetbench_report::cpu::{Model, Signature, family_name, known_models};

use super::count::Count;
use crate::cohort::runs::{Cohort, Index, Scope};

pub(crate) struct WantedFamily {
    pub(crate) slug: String,
    pub(crate) name: String,
    pub(crate) steppings: Vec<WantedPart>,
}

#[derive(Clone)]
pub(crate) struct WantedPart {
    pub(crate) name: String,
    /// `None` when not even the number of a stepping is known.
    pub(crate) signature: Option<Signature>,
}

/// Which of a family's parts its figures on one platform rest on.
#[derive(Clone)]
pub(crate) struct Coverage {
    /// Those with most networks first.
    pub(crate) measured: Vec<Signature>,
    pub(crate) missing: Vec<WantedPart>,
}

impl Coverage {
    /// `cpu` is the family's count for `rep movsb` on one platform.
    pub(super) fn of(slug: &str, cpu: &Count) -> Self {
        let mut ranked: Vec<_> = cpu.steppings.iter().collect();
        ranked.sort_by_key(|(signature, claim)| (Reverse(claim.counted), *signature));
        let measured: Vec<_> = ranked.into_iter().map(|(signature, _)| *signature).collect();
        let models = named_models().filter(|model| model.first().family_slug() == slug);
        let mut missing: Vec<_> = models.filter_map(|model| wanted(model, &measured)).collect();
        // Several rows of the table can share a codename.
        let mut seen = BTreeSet::new();
        missing.retain(|part| seen.insert(part.name.clone()));
        Self { measured, missing }
    }
}

impl Index {
    /// The Zen steppings that have a name, but no machine that has found out about `rep movsb`.
    /// The newest family comes first, since it is the open question.
    pub(crate) fn unmeasured(&self) -> Vec<WantedFamily> {
        let has_finding = |signature: &Signature| {
            let platforms = self.members(Cohort::whole(Scope::Stepping(*signature)));
            let mut runs = platforms.flat_map(|(_, members)| &members.runs);
            runs.any(|run| run.outcome(Topic::Cpu).is_finding())
        };
        let measured: Vec<_> = self.steppings().filter(has_finding).collect();
        let mut families: Vec<WantedFamily> = Vec::new();
        for model in named_models().filter(|model| model.first().is_zen()) {
            let Some(wanted) = wanted(model, &measured) else { continue };
            let slug = model.first().family_slug();
            match families.iter_mut().find(|family| family.slug == slug) {
                Some(family) => family.steppings.push(wanted),
                None => {
                    let name = family_name(&slug).unwrap_or_default();
                    families.push(WantedFamily { slug, name, steppings: vec![wanted] });
                }
            }
        }
        families.reverse();
        families
    }
}

fn named_models() -> impl Iterator<Item = &'static Model> {
    known_models().iter().filter(|model| model.names.codename.is_some())
}

fn wanted(model: &Model, measured: &[Signature]) -> Option<WantedPart> {
    if measured.iter().any(|&signature| model.covers(signature)) {
        return None;
    }
    if model.steppings.is_some() {
        return Some(WantedPart { name: model.first().title(), signature: Some(model.first()) });
    }
    // A row for all of a model's steppings adds nothing where each has a row of its own.
    let is_detailed =
        named_models().any(|other| other.steppings.is_some() && model.covers(other.first()));
    let name = model.names.codename.filter(|_| !is_detailed)?;
    Some(WantedPart { name: name.into(), signature: None })
}
