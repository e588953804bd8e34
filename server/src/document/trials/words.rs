//! The names of a trial and of its sides and rows, and its findings in words.

use offsetbench_report::trial::{Call, Change, Matchup, Side, speed_words};

use crate::cohort::{CONFIRMING_NETWORKS, Finding, TrialResults, TrialRow};
use crate::document::words::{counted, family_title, listed_up_to};

/// A sentence names this many CPUs or builds.
const MOST_NAMED: usize = 4;

pub(crate) fn trial_title(matchup: &Matchup) -> String {
    let call = Call::all().into_iter().find(|call| call.matchup == *matchup);
    let (old, new) = (short_name(&matchup.old), short_name(&matchup.new));
    call.map_or(format!("{}: {new} against {old}", matchup.function.name()), |call| {
        call.title.into()
    })
}

/// Tunables are too long for a sentence.
pub(super) fn short_name(side: &Side) -> String {
    match side {
        Side::Libc { tunables: Some(_) } => "tuned libc".into(),
        _ => side.to_string(),
    }
}

/// All that is known of each side.
pub(super) fn sides(matchup: &Matchup) -> Vec<(&'static str, String)> {
    let described = |side: &Side| match side {
        Side::Libc { tunables: None } => "the machine's own libc".to_owned(),
        Side::Libc { tunables: Some(tunables) } => {
            format!("the machine's own libc, under {tunables}")
        }
        Side::Build { build_id } => format!("the glibc build with the id {build_id}"),
        Side::File { name, sha256 } => format!("{name}, whose SHA-256 is {sha256}"),
        Side::Loop { name } => format!("{}, a loop that is built into offsetbench", name.name()),
    };
    vec![("OLD", described(&matchup.old)), ("NEW", described(&matchup.new))]
}

/// Such as "Zen 3 Milan B1, virtual". Builds are named where they tell two rows apart.
pub(super) fn row_name(row: &TrialRow) -> String {
    let family = family_title(&row.signature.family_slug());
    let builds = if row.stands_apart { format!(", {}", builds(row)) } else { String::new() };
    format!("{family} {}, {}{builds}", row.signature.title(), row.platform)
}

pub(super) fn builds(row: &TrialRow) -> String {
    listed_up_to(&row.builds, MOST_NAMED)
}

/// Where NEW wins, and the worst loss on any CPU.
pub(crate) fn trial_answers(trial: &TrialResults) -> Vec<String> {
    if trial.rows.is_empty() {
        return vec!["No run of this trial counts yet.".into()];
    }
    let new = short_name(&trial.matchup.new);
    let mut winners = Vec::new();
    for row in trial.rows.iter().filter(|&row| Finding::largest([row], Change::Faster).is_some()) {
        winners.push(family_title(&row.signature.family_slug()));
    }
    winners.dedup();
    let gain = match Finding::largest(&trial.rows, Change::Faster) {
        Some(best) => format!(
            "NEW ({new}) wins some cases on {}. At best it is {}.",
            listed_up_to(&winners, MOST_NAMED),
            in_full(best)
        ),
        None => format!("NEW ({new}) is not clearly faster on any CPU so far."),
    };
    let cases = || trial.rows.iter().flat_map(|row| &row.cases);
    let unclear = cases().filter(|pooled| pooled.change() == Some(Change::Unclear)).count();
    let loss = match Finding::largest(&trial.rows, Change::Slower) {
        Some(worst) => format!("The worst loss on any CPU: {}.", in_full(worst)),
        None if unclear == 0 => "No CPU shows a loss so far.".into(),
        None => format!(
            "No CPU shows a clear loss so far, but {unclear} of {} are unclear and may hide one.",
            counted(cases().count(), "result")
        ),
    };
    let outvoted = Finding::outvoted_loss(&trial.rows);
    let outvoted = outvoted.map(|loss| format!("Others outvote this loss: {}.", in_full(loss)));
    [gain, loss].into_iter().chain(outvoted).collect()
}

/// Such as "1.08x slower at 16 MiB, distance 2064, then read, on Zen 3 Milan B1, virtual (3 of 4
/// machines on 3 networks)".
fn in_full(Finding { row, pooled, result }: Finding<'_>) -> String {
    let mut who = match pooled.claim.counted.machines {
        all if all == result.support.machines => result.support.to_string(),
        all => format!("{} of {all} machines", result.support.machines),
    };
    if pooled.change().is_none() {
        who += ", and others disagree";
    } else if result.votes < CONFIRMING_NETWORKS {
        who += ", unconfirmed";
    }
    format!("{} at {}, on {} ({who})", speed_words(result.ratio()), pooled.case, row_name(row))
}

/// What stands in a table in place of a row's best gain or worst loss.
pub(super) fn no_finding(row: &TrialRow) -> &'static str {
    let is_unclear = row.cases.iter().any(|pooled| pooled.change() == Some(Change::Unclear));
    if is_unclear { "none clear" } else { "none" }
}
