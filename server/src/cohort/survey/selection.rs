//! Which cohorts each page shows, and in which order.

use std::sync::Arc;

use offsetbench_report::cpu::{Signature, Vendor, is_zen_family, known_models};

use super::subject::{Member, Subject};
use crate::cohort::counts::Identity;
use crate::cohort::grouping::natural_order;
use crate::cohort::runs::{Cohort, Index, Label, Run, Scope, Split};

/// The overview has these even while nobody has measured them. Other Zens join it once they are.
const GENERATIONS: [&str; 5] = ["zen", "zen-2", "zen-3", "zen-4", "zen-5"];

/// One cohort of a page, before it is counted.
pub(super) struct Part<'a> {
    pub(super) identity: Identity,
    pub(super) runs: Runs<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Runs<'a> {
    Of(Cohort),
    One(&'a Arc<Run>),
    None,
}

impl Subject {
    /// The family or stepping that the parts divide.
    pub(super) fn whole(&self, index: &Index) -> Option<Part<'static>> {
        match self {
            Self::Family { slug, .. } => Some(family(index, slug)),
            Self::Cpu { signature, by: Some(_) } => Some(stepping(*signature)),
            _ => None,
        }
    }

    pub(super) fn parts<'a>(&self, index: &'a Index) -> Vec<Part<'a>> {
        let in_family = |slug: &str| {
            Vec::from_iter(index.steppings().filter(|&own| index.family_of(own) == slug))
        };
        match self {
            Self::Overview => generations(index),
            Self::Matrix => index.steppings_by_family().into_iter().map(stepping).collect(),
            Self::Libc => builds(index),
            Self::Family { slug, by: None } => in_family(slug).into_iter().map(stepping).collect(),
            Self::Family { slug, by: Some(Split::Microcode) } => {
                let steppings = in_family(slug);
                let values_on = |&signature| {
                    let within = (steppings.len() > 1).then_some(signature);
                    values(index, Scope::Stepping(signature), Split::Microcode, within)
                };
                steppings.iter().flat_map(values_on).collect()
            }
            Self::Family { slug, by: Some(split) } => {
                let whole = index.family(slug);
                whole.map(|whole| values(index, whole.scope, *split, None)).unwrap_or_default()
            }
            Self::Cpu { signature, by: None } => vec![stepping(*signature)],
            Self::Cpu { signature, by: Some(split) } => {
                values(index, Scope::Stepping(*signature), *split, None)
            }
            Self::Compare(members) => {
                members.iter().filter_map(|one| compared(index, one)).collect()
            }
            Self::Thresholds { .. } | Self::Case { .. } | Self::Trial(_) => Vec::new(),
        }
    }

    /// The steppings whose speeds it pools.
    pub(super) fn timed_steppings(&self, index: &Index) -> Vec<Signature> {
        let family = match self {
            Self::Cpu { signature, by: None } => return vec![*signature],
            Self::Family { slug, by: None } => Some(slug),
            Self::Thresholds { family, .. } => family.as_ref(),
            _ => return Vec::new(),
        };
        let shown = index.ranked_steppings();
        let mut steppings = index.steppings_by_family();
        steppings.retain(|&signature| {
            shown.contains(&signature)
                && family.is_none_or(|slug| index.family_of(signature) == slug)
        });
        steppings
    }

    /// Whether the page rests on this run.
    pub(crate) fn covers(&self, index: &Index, run: &Run) -> bool {
        let in_family = |slug: &str| run.counts && index.text(run.family) == slug;
        let on_stepping = |signature: &Signature| run.counts && run.signature == *signature;
        match self {
            Self::Overview => {
                run.counts && (run.signature.is_zen() || run.signature.vendor == Vendor::Intel)
            }
            Self::Matrix | Self::Thresholds { family: None, .. } | Self::Case { .. } => run.counts,
            Self::Trial(id) => run.is_of_trial(*id),
            Self::Libc => Cohort::all_of(run).iter().any(|cohort| cohort.is_build()),
            Self::Family { slug, .. } | Self::Thresholds { family: Some(slug), .. } => {
                in_family(slug)
            }
            Self::Cpu { signature, .. } => on_stepping(signature),
            Self::Compare(members) => members.iter().any(|member| match member {
                Member::Family(slug) => in_family(slug),
                Member::Cpu(signature) => on_stepping(signature),
                Member::Run(id) => run.id == *id,
            }),
        }
    }
}

fn stepping(signature: Signature) -> Part<'static> {
    let runs = Runs::Of(Cohort::whole(Scope::Stepping(signature)));
    Part { identity: Identity::Stepping(signature), runs }
}

fn family(index: &Index, slug: &str) -> Part<'static> {
    let runs = index.family(slug).map_or(Runs::None, Runs::Of);
    Part { identity: Identity::Family(slug.to_owned()), runs }
}

/// `None` for a run that has gone since it was asked for.
fn compared<'a>(index: &'a Index, member: &Member) -> Option<Part<'a>> {
    Some(match member {
        Member::Family(slug) => family(index, slug),
        Member::Cpu(signature) => stepping(*signature),
        Member::Run(id) => {
            let run = index.find(*id)?;
            let identity = Identity::Run { id: *id, stepping: run.signature, counts: run.counts };
            Part { identity, runs: Runs::One(run) }
        }
    })
}

fn generations(index: &Index) -> Vec<Part<'static>> {
    let mut slugs = index.ranked_families();
    slugs.retain(|slug| is_zen_family(slug) && !GENERATIONS.contains(&slug.as_str()));
    slugs.extend(GENERATIONS.map(String::from));
    // Zen+ is `zen-plus`, and comes right after the first Zen.
    slugs.sort_by_cached_key(|slug| natural_order(&slug.replace("-plus", "+")));
    let intel = Part { identity: Identity::Intel, runs: Runs::Of(Cohort::whole(Scope::Intel)) };
    slugs.iter().map(|slug| family(index, slug)).chain([intel]).collect()
}

impl Index {
    pub(in crate::cohort) fn steppings_by_family(&self) -> Vec<Signature> {
        let in_table: Vec<_> =
            known_models().iter().map(|model| model.first().family_slug()).collect();
        let mut steppings: Vec<_> = self.steppings().collect();
        // Zen first, since that is what most readers come for. Then as in the table of names.
        steppings.sort_by_cached_key(|&signature| {
            let slug = self.family_of(signature);
            let position = in_table.iter().position(|known| known == slug);
            (!is_zen_family(slug), position.unwrap_or(usize::MAX), slug)
        });
        steppings
    }
}

fn builds(index: &Index) -> Vec<Part<'static>> {
    let labelled = index.cohorts(None).filter_map(|cohort| match cohort.scope {
        Scope::Build { distro, name } => Some(([distro, name], cohort)),
        _ => None,
    });
    let mut builds: Vec<_> = labelled.collect();
    builds.sort_by_cached_key(|(labels, _)| {
        labels.map(|label| (!label.is_a_value(), natural_order(index.text(label))))
    });
    let mut parts = Vec::new();
    for (labels, cohort) in builds {
        let [distro, name] = labels.map(|label| index.text(label).to_owned());
        let called = if labels[0] == Label::UNKNOWN { &name } else { &distro };
        let called = (labels[0] != Label::OTHER && labels[1].is_a_value()).then(|| called.clone());
        parts.push(Part {
            identity: Identity::Build { distro, name, called },
            runs: Runs::Of(cohort),
        });
    }
    parts
}

fn values(
    index: &Index,
    scope: Scope,
    split: Split,
    within: Option<Signature>,
) -> Vec<Part<'static>> {
    let mut cohorts: Vec<_> = index.cohorts(Some(split)).filter(|one| one.scope == scope).collect();
    cohorts.sort_by_cached_key(|cohort| {
        let text = index.text(cohort.value);
        // Microcode levels are hex of one length, so they sort as text.
        let natural = (split != Split::Microcode).then(|| natural_order(text));
        (!cohort.value.is_a_value(), natural, text)
    });
    let part = |cohort: Cohort| Part {
        identity: Identity::Value { split, value: index.text(cohort.value).into(), within },
        runs: Runs::Of(cohort),
    };
    cohorts.into_iter().map(part).collect()
}
