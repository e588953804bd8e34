//! What is known of `rep movsb` on a stepping, in a few lines.

use offsetbench_report::Topic;
use offsetbench_report::cpu::Signature;

use crate::cohort::{CohortCounts, Index};
use crate::document::model::Span;
use crate::document::words::Statement;
use crate::document::words::naming::{family_link, stepping_link};

const MOST_SIBLINGS: usize = 3;

pub(crate) struct Known {
    /// Set where the statement is not the stepping's own, but a sibling's or its family's.
    pub(crate) whose: Option<Span>,
    /// Such as "12 of 12, bare metal".
    pub(crate) evidence: String,
    pub(crate) statement: Statement,
}

/// Where the stepping has no finding of its own, those of its siblings and its family follow.
pub(crate) fn what_is_known(index: &Index, signature: Signature) -> Vec<Known> {
    let own = index.stepping_counts(signature);
    if own.is_measured() {
        return findings(&own, None);
    }
    let statement = Statement::absent("not measured");
    let mut known = vec![Known { whose: None, evidence: String::new(), statement }];
    let is_sibling =
        |other: &Signature| Signature { stepping: other.stepping, ..signature } == *other;
    for sibling in index.ranked_steppings().into_iter().filter(is_sibling).take(MOST_SIBLINGS) {
        known.extend(findings(&index.stepping_counts(sibling), Some(stepping_link(sibling))));
    }
    let slug = signature.family_slug();
    known.extend(findings(&index.family_counts(&slug), Some(family_link(&slug))));
    known
}

fn findings(cohort: &CohortCounts, whose: Option<Span>) -> Vec<Known> {
    let mut known = Vec::new();
    for counts in cohort.platforms.iter().filter(|own| own.count(Topic::Cpu).claim.is_some()) {
        let statement = Statement::of_count(counts.count(Topic::Cpu), Topic::Cpu, &cohort.identity);
        let evidence = format!("{}, {}", statement.count, counts.platform);
        known.push(Known { whose: whose.clone(), evidence, statement });
    }
    known
}
