//! Uploads choose their own signatures and builds. So shared lists rank by networks, and show only
//! a few of the entries that one network alone has brought.

use std::cmp::Reverse;
use std::collections::HashMap;

use offsetbench_report::cpu::Signature;

use crate::cohort::runs::{Cohort, Index, Scope};

/// A list shows this many entries that one network alone reports.
pub(crate) const SHOWN_NOVELTIES: usize = 8;
/// Of those, this many may be CPUs that have no name.
const SHOWN_NAMELESS: usize = 2;
/// This many more are folded away. The rest are only in the CSV.
const FOLDED_NOVELTIES: usize = 12;
/// Bounds a page even if many networks act together.
const MOST_SHOWN: usize = 300;
const MOST_FOLDED: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prominence {
    Shown,
    Folded,
    Omitted,
}

/// Sorts the best supported entry first. A later upload cannot displace an earlier one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Shared { networks: Reverse<usize> },
    Lone { is_nameless: bool, first_upload: i64, network: i64 },
}

/// How much of a list is used up, by one network or by all.
#[derive(Default)]
struct Taken {
    shown: usize,
    nameless: usize,
    folded: usize,
}

impl Index {
    fn rank(&self, cohort: Cohort) -> Rank {
        let runs = || self.members(cohort).flat_map(|(_, members)| &members.runs);
        let networks = self.members(cohort).map(|(_, members)| members.networks).sum();
        match runs().next() {
            Some(first) if runs().all(|run| run.network == first.network) => Rank::Lone {
                is_nameless: first.signature.names().codename.is_none(),
                first_upload: runs().map(|run| run.seq).min().unwrap_or(first.seq),
                network: first.network,
            },
            _ => Rank::Shared { networks: Reverse(networks) },
        }
    }

    /// The positions of the cohorts, the best supported first, each with its place on a page.
    pub(in crate::cohort) fn prominences(&self, cohorts: &[Cohort]) -> Vec<(usize, Prominence)> {
        let mut ranked: Vec<_> = cohorts.iter().map(|&cohort| self.rank(cohort)).zip(0..).collect();
        ranked.sort_unstable();
        let (mut in_all, mut by_network) = (Taken::default(), HashMap::<i64, Taken>::new());
        let mut prominences = Vec::new();
        for (rank, position) in ranked {
            let mut unlimited = Taken::default();
            let (own, is_nameless) = match rank {
                Rank::Lone { network, is_nameless, .. } => {
                    (by_network.entry(network).or_default(), is_nameless)
                }
                Rank::Shared { .. } => (&mut unlimited, false),
            };
            let has_room =
                own.shown < SHOWN_NOVELTIES && (!is_nameless || own.nameless < SHOWN_NAMELESS);
            // The list of builds has pages, and so omits nothing.
            let is_paged = cohorts[position].is_build();
            let can_fold = own.folded < FOLDED_NOVELTIES && in_all.folded < MOST_FOLDED;
            let prominence = if has_room && (is_paged || in_all.shown < MOST_SHOWN) {
                own.shown += 1;
                own.nameless += usize::from(is_nameless);
                in_all.shown += 1;
                Prominence::Shown
            } else if !has_room && (is_paged || can_fold) {
                own.folded += 1;
                in_all.folded += 1;
                Prominence::Folded
            } else {
                Prominence::Omitted
            };
            prominences.push((position, prominence));
        }
        prominences
    }

    /// The measured steppings that a shared list shows, those with most networks first.
    pub(crate) fn ranked_steppings(&self) -> Vec<Signature> {
        let steppings: Vec<_> = self.steppings().collect();
        let cohorts = steppings.iter().map(|&stepping| Cohort::whole(Scope::Stepping(stepping)));
        let ranked = self.prominences(&Vec::from_iter(cohorts)).into_iter();
        let shown = ranked.filter(|(_, prominence)| *prominence == Prominence::Shown);
        shown.map(|(position, _)| steppings[position]).collect()
    }

    /// The slugs of their families, in the same order.
    pub(crate) fn ranked_families(&self) -> Vec<String> {
        let mut slugs: Vec<String> = Vec::new();
        for slug in self.ranked_steppings().into_iter().map(|stepping| self.family_of(stepping)) {
            if !slugs.iter().any(|known| known == slug) {
                slugs.push(slug.to_owned());
            }
        }
        slugs
    }
}
