//! What is known of `rep movsb` on a stepping, in a few lines.

use offsetbench_report::Topic;
use offsetbench_report::cpu::Signature;

use crate::cohort::{CohortCounts, Index, RunOutcome};
use crate::document::words::naming::{family_link, stepping_link};
use crate::document::words::{Headline, Span, Statement};

const MOST_SIBLINGS: usize = 3;

pub(crate) struct Known {
    /// Set where the verdict is not the stepping's own, but a sibling's or its family's.
    pub(crate) whose: Option<Span>,
    /// Such as "12 machines, bare metal".
    pub(crate) evidence: String,
    pub(crate) headline: Headline,
}

/// Where the stepping has no finding of its own, those of its siblings and its family follow.
pub(crate) fn what_is_known(index: &Index, signature: Signature) -> Vec<Known> {
    let own = index.stepping_counts(signature);
    if own.is_measured() {
        return findings(&own, None);
    }
    let headline = Headline::of_run(RunOutcome::NotMeasured, None);
    let mut known = vec![Known { whose: None, evidence: String::new(), headline }];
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
        let evidence = format!("{}, {}", statement.evidence(), counts.platform);
        known.push(Known { whose: whose.clone(), evidence, headline: statement.headline() });
    }
    known
}
