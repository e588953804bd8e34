//! Tells a volunteer what their upload added.

use offsetbench_report::cpu::Platform;
use uuid::Uuid;

use crate::cohort::{Agreement, Contribution, First, Index};

/// Such as "This is the first run on this stepping; two more networks confirm it." `None` for a
/// run that does not count or has nothing to say, and for one that the index does not have yet.
pub(crate) fn what_it_added(index: &Index, run: Uuid) -> Option<String> {
    let Contribution { first, agreement } = index.contribution(run)?;
    let clauses: Vec<_> = match (first, agreement) {
        (Some(first), Some(agreement)) => vec![first_words(&first).into(), outlook(&agreement)],
        (Some(first), None) => vec![first_words(&first).into()],
        (None, Some(agreement)) if agreement.is_new => {
            vec!["a new network for this stepping".into(), outlook(&agreement)]
        }
        (None, Some(agreement)) => {
            vec!["another run from a network that has its vote".into(), outlook(&agreement)]
        }
        (None, None) => return None,
    };
    Some(format!("This is {}.", clauses.join("; ")))
}

fn first_words(first: &First) -> &'static str {
    match first {
        First::OnStepping => "the first run on this stepping",
        First::OnPlatform(Platform::BareMetal) => "the first bare-metal run on this stepping",
        First::OnPlatform(_) => "the first virtual machine on this stepping",
        First::OnMicrocode => "the first run on this microcode",
        First::WithBuild => "the first run with this libc build on this stepping",
    }
}

fn outlook(agreement: &Agreement) -> String {
    let networks = |count: usize, kind: &str| match count {
        1 => format!("one {kind} network"),
        2 => format!("two {kind} networks"),
        _ => format!("{count} {kind} networks"),
    };
    match agreement.still_needed {
        _ if agreement.dissenting > 0 => {
            let against = networks(agreement.dissenting, "other");
            format!("it disagrees with {against}, and agrees with {}", agreement.agreeing)
        }
        0 => format!(
            "it agrees with {}, so the result is confirmed",
            networks(agreement.agreeing, "other")
        ),
        1 => "one more network confirms it".into(),
        more => format!("{} confirm it", networks(more, "more")),
    }
}
