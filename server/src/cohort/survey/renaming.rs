//! A family that was linked as `amd-1b` before it had a name lives on under that name.

use std::collections::BTreeSet;

use offsetbench_report::cpu::{Signature, known_models};

use super::subject::{Member, Subject};
use crate::cohort::runs::{Index, PLATFORMS};

/// What has become of a page whose address names a family by its number.
pub(crate) enum Succession {
    /// The same page, under the names that its families have now.
    Renamed(Subject),
    /// The number now stands for several families, and choosing one would be a guess.
    Ambiguous { slug: String, candidates: Vec<String> },
}

impl Subject {
    /// Whether [`Self::succession`] could give anything. This needs no index.
    pub(crate) fn may_be_renamed(&self) -> bool {
        self.clone().family_slugs().iter().any(|slug| !names_within(slug).is_empty())
    }

    pub(crate) fn succession(&self, index: &Index) -> Option<Succession> {
        let mut current = self.clone();
        for slug in current.family_slugs() {
            let candidates = names_within(slug);
            // It stays a page of its own while some of its measured models are still unnamed.
            if candidates.is_empty() || has_runs(index, slug) {
                continue;
            }
            let Some(name) = sole_heir(index, &candidates) else {
                return Some(Succession::Ambiguous { slug: slug.clone(), candidates });
            };
            // A comparison must not come to name one family twice.
            if !self.clone().family_slugs().contains(&&mut name.clone()) {
                *slug = name;
            }
        }
        (current != *self).then_some(Succession::Renamed(current))
    }

    fn family_slugs(&mut self) -> Vec<&mut String> {
        match self {
            Self::Family { slug, .. }
            | Self::Thresholds { family: Some(slug), .. }
            | Self::Case { family: slug } => vec![slug],
            Self::Compare(members) => {
                let slugs = members.iter_mut().filter_map(|member| match member {
                    Member::Family(slug) => Some(slug),
                    Member::Cpu(_) | Member::Run(_) => None,
                });
                slugs.collect()
            }
            Self::Overview
            | Self::Matrix
            | Self::Libc
            | Self::Cpu { .. }
            | Self::Trial(_)
            | Self::Thresholds { family: None, .. } => Vec::new(),
        }
    }
}

/// A page by number held measured runs, so its heir is the one family that has any. But a number
/// that has served for many generations, as Intel's 6 has, never had such a page.
fn sole_heir(index: &Index, candidates: &[String]) -> Option<String> {
    const MOST_HEIRS: usize = 3;
    let measured: Vec<_> = candidates.iter().filter(|slug| has_runs(index, slug)).collect();
    match (candidates, measured.as_slice()) {
        ([only], _) => Some(only.clone()),
        (_, &[only]) if candidates.len() <= MOST_HEIRS => Some(only.clone()),
        _ => None,
    }
}

fn has_runs(index: &Index, slug: &str) -> bool {
    PLATFORMS.iter().any(|&platform| !index.family_runs(slug, platform).is_empty())
}

/// The slugs of the named families that share the number in a slug such as `amd-19`.
fn names_within(slug: &str) -> Vec<String> {
    let Some(unnamed) = Signature::from_slug(&format!("{slug}-0-0")) else { return Vec::new() };
    let models = known_models().iter();
    let models =
        models.filter(|model| model.vendor == unnamed.vendor && model.family == unnamed.family);
    let names: BTreeSet<_> = models.map(|model| model.first().family_slug()).collect();
    names.into_iter().filter(|name| name != slug).collect()
}
