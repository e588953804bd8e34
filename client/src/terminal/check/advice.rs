//! What to do about the sites: an environment to try, and where to move the buffer.

use super::command_line::{assignments, under};
use super::words::{Verbosity, paragraph};
use offsetbench_check::{CheckFindings, CheckSubject, Cure, NoCure, Path, SlowSite};

/// `first` is the heaviest site of the table's first row.
pub(super) fn advice(
    findings: &CheckFindings,
    first: &SlowSite,
    verbosity: Verbosity,
) -> Vec<String> {
    if !findings.is_worth_curing() {
        return Vec::new();
    }
    let command = match findings.subject() {
        Some(CheckSubject::Command(words)) => Some(words),
        _ => None,
    };
    let mut parts = Vec::new();
    for (index, cure) in findings.cures.iter().enumerate() {
        let label = match (index, command) {
            (0, Some(_)) => "Try:",
            (0, None) => "Try starting it with:",
            _ => "Or:",
        };
        let environment = &cure.environment;
        let line = command.map_or_else(|| assignments(environment), |it| under(it, environment));
        let explanation = explanation(cure, &findings.cures[..index]);
        parts.push(format!("{label} {line}\n{}", paragraph(&explanation)));
    }

    let mut closing = Vec::new();
    match (&findings.cure, findings.no_cure) {
        // A file from before the cures were kept has only the best one's variables.
        (Some(cure), _) if parts.is_empty() => parts.push(format!("Try: {}\n", assignments(cure))),
        (_, Some(why)) => closing.push(format!("No setting is known to help: {}.", no_cure(why))),
        _ => {}
    }
    if findings.lacks_jemalloc {
        closing.push(
            "Preloading jemalloc would also move the buffer, but it is not installed.".into(),
        );
    }
    closing.extend(first.move_by.map(|bytes| moving(first.path, bytes)));
    if !findings.cures.is_empty() && !verbosity.verifies && command.is_some() {
        closing.push("To measure what a cure really gains, add --verify.".into());
    }
    parts.push(closing.iter().map(|sentence| paragraph(sentence)).collect());
    parts
}

/// What the cure does and costs, leaving out what an earlier one has said.
fn explanation(cure: &Cure, earlier: &[Cure]) -> String {
    let is_new = |cost: &&String| !earlier.iter().any(|other| other.costs.contains(cost));
    cure.costs.iter().filter(is_new).cloned().collect::<Vec<_>>().join(" ")
}

fn no_cure(why: NoCure) -> &'static str {
    match why {
        NoCure::Musl => "this program uses musl, which has no tunables",
        NoCure::NoTunables => "the settings are for glibc 2.26 or later, which this program lacks",
        NoCure::NotMemcpy => "the tunable is for glibc's memcpy, and this copy is elsewhere",
        NoCure::Unsteady => "the distance varies, so no allocator would keep it out of the window",
        NoCure::TooFewSamples => "it takes a longer run to tell whether an allocator would",
        NoCure::GoBuffer => "Go does not take its buffers from malloc",
        NoCure::TooLittleGain => "none reaches enough of these copies to be worth its cost",
        NoCure::AlreadySet => "the one that fits is set already",
    }
}

/// For those who own the buffer.
fn moving(path: Path, bytes: i32) -> String {
    let buffer = if matches!(path, Path::Read | Path::Write) { "buffer" } else { "destination" };
    let direction = if bytes < 0 { "down" } else { "up" };
    let bytes = bytes.unsigned_abs();
    format!("If the first site's {buffer} is yours, move it {direction} by {bytes} bytes.")
}
