//! The lists of the form that chooses what to compare.

use std::collections::BTreeSet;

use offsetbench_report::cpu::{Signature, is_zen_family, known_models};

use crate::cohort::{Index, Member, Run};
use crate::document::family_title;
use crate::web::address::member_key;
use crate::web::limits;

const RECENT_RUNS: usize = 10;
/// Pages show this many characters of a run's id.
pub(super) const SHORT_ID: usize = 8;

pub(super) struct Choices {
    pub(super) groups: [ChoiceGroup; 3],
    /// One value for each list, or an empty one.
    pub(super) chosen: Vec<String>,
    /// What was in the box for any run's address.
    pub(super) typed: Vec<String>,
}

pub(super) struct ChoiceGroup {
    pub(super) heading: &'static str,
    pub(super) options: Vec<Choice>,
}

pub(super) struct Choice {
    pub(super) value: String,
    pub(super) label: String,
}

impl Choices {
    /// Whatever was chosen is on offer, even if no shared list would show it.
    pub(super) fn new(index: &Index, chosen: &[Member]) -> Self {
        let mut steppings = index.ranked_steppings();
        let known = known_models().iter().map(|model| model.first().family_slug());
        let mut families: BTreeSet<_> = known.filter(|slug| is_zen_family(slug)).collect();
        families.extend(steppings.iter().map(|stepping| stepping.family_slug()));
        let mut runs = index.latest_runs(RECENT_RUNS);
        let mut typed = Vec::new();
        for member in chosen {
            match member {
                Member::Family(slug) => families.extend([slug.clone()]),
                Member::Cpu(signature) if !steppings.contains(signature) => {
                    steppings.push(*signature)
                }
                Member::Run(id) if runs.iter().all(|run| run.id != *id) => match index.find(*id) {
                    Some(run) => runs.push(run),
                    None => typed.push(id.to_string()),
                },
                Member::Cpu(_) | Member::Run(_) => {}
            }
        }
        let groups = [
            ChoiceGroup {
                heading: "Families",
                options: families.into_iter().map(family).collect(),
            },
            ChoiceGroup {
                heading: "Steppings",
                options: steppings.into_iter().map(stepping).collect(),
            },
            ChoiceGroup { heading: "Runs", options: runs.into_iter().map(run).collect() },
        ];
        let mut chosen: Vec<_> = chosen.iter().map(member_key).collect();
        chosen.resize(chosen.len().max(*limits::COMPARED.end()), String::new());
        Self { groups, chosen, typed }
    }
}

fn family(slug: String) -> Choice {
    Choice { label: family_title(&slug), value: member_key(&Member::Family(slug)) }
}

fn stepping(signature: Signature) -> Choice {
    let label = format!("{} ({signature})", signature.title());
    Choice { label, value: member_key(&Member::Cpu(signature)) }
}

fn run(run: &Run) -> Choice {
    let label =
        format!("{:.SHORT_ID$}, {}, {}", run.id.to_string(), run.signature, run.measured_on);
    Choice { label, value: member_key(&Member::Run(run.id)) }
}
