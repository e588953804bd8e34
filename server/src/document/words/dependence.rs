//! Words for a claim that depends on a fact.

use super::phrases::{capitalised, times};
use super::statement::supported;
use crate::cohort::{Case, Dependence, Fact, Identity};
use crate::document::model::Span;

/// Uploads choose their steppings, microcodes and builds, so a cell needs a bound on these.
pub(super) const MOST_TOLD: usize = 8;
/// A sentence names this many cases, and the two that show the difference.
const MOST_CASES: usize = 6;

pub(super) fn word(fact: Fact) -> String {
    format!("depends on {}", if fact == Fact::Flags { "ERMS/FSRM" } else { fact.key() })
}

/// Such as "25.0x or 1.7x".
pub(super) fn figures(dependence: &Dependence) -> String {
    let slowdown = |case: &Case| {
        let figure = case.claim.leader().and_then(|leader| leader.figure);
        figure.map_or("none".into(), |figure| times(figure.median))
    };
    dependence.contrast().map(slowdown).join(" or ")
}

/// Such as "Depends on microcode, confirmed: affected 25.0x with A (5 machines on 5 networks); …".
pub(super) fn sentence(dependence: &Dependence, cohort: Option<&Identity>) -> Vec<Span> {
    let Dependence { fact, stepping, held, cases, confidence, .. } = dependence;
    let mut opening = vec![capitalised(word(*fact))];
    if let (Some(stepping), false) = (stepping, matches!(cohort, Some(Identity::Stepping(_)))) {
        opening.push(format!("on {}", stepping.title()));
    }
    opening.extend(held.iter().map(|held| format!("under {held}")));
    opening.push(confidence.key().into());

    let contrast = dependence.contrast().map(|case| &case.value);
    let told = cases.iter().enumerate();
    let told = told.filter(|(place, case)| *place < MOST_CASES || contrast.contains(&&case.value));
    let mut each: Vec<_> = told.map(|(_, case)| case_words(*fact, case)).collect();
    if each.len() < cases.len() {
        each.push(format!("and {} more", cases.len() - each.len()));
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

fn case_words(fact: Fact, case: &Case) -> String {
    // "ERMS, FSRM" would read as two items of a list.
    let value = case.value.replace(", ", " + ");
    let place = format!(" {} {value}", if fact == Fact::Stepping { "on" } else { "with" });
    let others: Vec<_> = case.claim.dissent().iter().map(|share| supported(share, "")).collect();
    match case.claim.leader() {
        Some(leader) if others.is_empty() => supported(leader, &place),
        Some(leader) => format!("{}, against {}", supported(leader, &place), others.join(" and ")),
        None => format!("mixed{place}, {}", others.join(" against ")),
    }
}
