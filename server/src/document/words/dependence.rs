//! Words for a verdict that depends on a fact.

use super::headline::{Headline, confidence};
use super::span::Span;
use crate::cohort::{Case, Confidence, Dependence, Fact, Identity, RunOutcome, Share};

/// A sentence names this many cases, and the two that show the difference.
const MOST_CASES: usize = 6;

/// Such as "25x or 1.7x".
pub(crate) fn slowdowns(dependence: &Dependence) -> String {
    let slowdown = |case: &Case| match case.claim.leader().map(|leader| leader.figure) {
        Some(Some(figure)) => figure.to_string(),
        Some(None) => "not slow".into(),
        None => "mixed".into(),
    };
    dependence.contrast().map(slowdown).join(" or ")
}

/// Such as "Depends on microcode, confirmed: affected, 25x with A (5 machines on 5 networks); …".
pub(super) fn sentence(dependence: &Dependence, cohort: &Identity) -> String {
    let Dependence { fact, stepping, held, cases, .. } = dependence;
    let mut opening = vec![format!("Depends on {fact}")];
    if !matches!(cohort, Identity::Stepping(_)) {
        opening.extend(stepping.map(|stepping| format!("on {}", stepping.title())));
    }
    opening.extend(held.iter().map(|held| format!("under {held}")));
    opening.push(confidence(dependence.confidence == Confidence::Confirmed).into());

    let contrast = dependence.contrast().map(|case| &case.value);
    let told = cases.iter().enumerate();
    let told = told.filter(|(place, case)| *place < MOST_CASES || contrast.contains(&&case.value));
    let mut each: Vec<_> = told.map(|(_, case)| case_words(*fact, case)).collect();
    if each.len() < cases.len() {
        each.push(format!("and {} more", cases.len() - each.len()));
    }
    format!("{}: {}.", opening.join(", "), each.join("; "))
}

/// To the page that is split by the fact, where there is one.
pub(super) fn link(dependence: &Dependence, cohort: &Identity) -> Option<Span> {
    let Dependence { fact, stepping, .. } = dependence;
    let page = match (stepping, cohort) {
        _ if *fact == Fact::Stepping => return None,
        (Some(signature), _) | (None, Identity::Stepping(signature)) => {
            format!("/cpus/{signature}")
        }
        (None, Identity::Family(slug)) => format!("/families/{slug}"),
        (None, _) => return None,
    };
    Some(Span::Link { text: format!("Split by {fact}"), href: format!("{page}?by={}", fact.key()) })
}

/// Such as "affected, 24x with 0x0a201009 (3 machines on 2 networks)".
pub(super) fn supported(share: &Share<RunOutcome>, place: &str) -> String {
    format!("{}{place} ({})", Headline::from(share), share.support)
}

fn case_words(fact: Fact, Case { value, claim }: &Case) -> String {
    // "ERMS, FSRM" would read as two items of a list.
    let value = value.replace(", ", " + ");
    let place = format!(" {} {value}", if fact == Fact::Stepping { "on" } else { "with" });
    let others: Vec<_> = claim.dissent().iter().map(|share| supported(share, "")).collect();
    match claim.leader() {
        Some(leader) if others.is_empty() => supported(leader, &place),
        Some(leader) => format!("{}, against {}", supported(leader, &place), others.join(" and ")),
        None => format!("mixed{place}, {}", others.join(" against ")),
    }
}
