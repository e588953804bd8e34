//! Words for a claim that depends on a fact.

use std::collections::HashMap;

use super::phrases::{capitalised, times};
use super::statement::{Wording, supported};
use crate::cohort::{Case, DISSENTING_NETWORKS, Dependence, FIGURES_DIFFER_FROM, Fact, Identity};
use crate::document::model::Span;

/// Uploads choose their steppings, microcodes and builds, so a cell needs a bound on these.
pub(super) const MOST_TOLD: usize = 8;
/// And a sentence needs one on the cases that say much the same.
const MOST_ALIKE: usize = 4;

pub(super) fn word(fact: Fact) -> String {
    format!("depends on {}", if fact == Fact::Flags { "ERMS/FSRM" } else { fact.key() })
}

/// Such as "25.0x or 1.7x": the extremes, among the cases of several networks if those differ.
pub(super) fn figures<V: Wording>(dependence: &Dependence<V>) -> String {
    let extremes = |least_votes| {
        let leaders = dependence.cases.iter().filter_map(|case| case.claim.parts().0);
        let leaders = leaders.filter(|leader| leader.votes >= least_votes);
        let figures = leaders.map(|leader| leader.figure.map_or(0.0, |figure| figure.median));
        figures
            .fold((f32::INFINITY, 0.0), |(low, high), figure| (figure.min(low), figure.max(high)))
    };
    let (low, high) = match extremes(DISSENTING_NETWORKS) {
        (low, high) if high > FIGURES_DIFFER_FROM * low => (low, high),
        _ => extremes(0),
    };
    format!("{} or {}", times(high), if low > 0.0 { times(low) } else { "none".into() })
}

/// Such as "Depends on microcode, confirmed: affected 25.0x with A (5 machines on 5 networks); …".
pub(super) fn sentence<V: Wording>(
    dependence: &Dependence<V>,
    cohort: Option<&Identity>,
) -> Vec<Span> {
    let Dependence { fact, stepping, held, cases, confidence, .. } = dependence;
    let mut opening = vec![capitalised(word(*fact))];
    if let (Some(stepping), false) = (stepping, matches!(cohort, Some(Identity::Stepping(_)))) {
        opening.push(format!("on {}", stepping.title()));
    }
    opening.extend(held.iter().map(|held| format!("under {held}")));
    opening.push(confidence.key().into());

    let mut told = HashMap::<_, usize>::new();
    let is_told = |case: &&Case<V>| {
        let leader = case.claim.parts().0;
        let magnitude =
            leader.and_then(|leader| leader.figure).map(|figure| figure.median.log2() as i32);
        let alike = told.entry((leader.map(|leader| leader.value.word()), magnitude)).or_default();
        *alike += 1;
        *alike <= MOST_ALIKE
    };
    let mut each: Vec<_> =
        cases.iter().filter(is_told).map(|case| case_words(*fact, case)).collect();
    if each.len() < cases.len() {
        each.push(format!("and {} more like these", cases.len() - each.len()));
    }
    let mut spans = vec![Span::Text(format!("{}: {}.", opening.join(", "), each.join("; ")))];
    let page = match (stepping, cohort) {
        _ if *fact == Fact::Stepping => None,
        (Some(signature), _) | (None, Some(Identity::Stepping(signature))) => {
            Some(format!("/cpus/{signature}"))
        }
        (None, Some(Identity::Family(slug))) => Some(format!("/families/{slug}")),
        (None, _) => None,
    };
    if let Some(page) = page {
        let (text, href) =
            (format!("Split by {}", fact.key()), format!("{page}?by={}", fact.key()));
        spans.extend([Span::Text(" ".into()), Span::Link { text, href }]);
    }
    spans
}

fn case_words<V: Wording>(fact: Fact, case: &Case<V>) -> String {
    let (leader, caveats) = case.claim.parts();
    // "ERMS, FSRM" would read as two items of a list.
    let value = case.value.replace(", ", " + ");
    let place = format!(" {} {value}", if fact == Fact::Stepping { "on" } else { "with" });
    let others: Vec<_> = caveats.dissent.iter().map(|share| supported(share, "")).collect();
    match leader {
        Some(leader) if others.is_empty() => supported(leader, &place),
        Some(leader) => format!("{}, against {}", supported(leader, &place), others.join(" and ")),
        None => format!("mixed{place}, {}", others.join(" against ")),
    }
}
