//! The report: the share, the sites, the cure, and what could not be seen.

use super::advice::advice;
use super::host::host;
use super::notes::notes;
use super::sites::{Row, naming_hint, table};
use super::verification::trials;
use super::words::{about, count, describe, paragraph, percent, seconds};
use offsetbench_check::{Basis, CheckFindings, CheckSubject, Checked, Estimate, Gate, Spread};

#[derive(Clone, Copy)]
pub(crate) struct Verbosity {
    pub(crate) whole_stacks: bool,
    /// Whether `--verify` was given, and so need not be suggested.
    pub(crate) verifies: bool,
}

pub(crate) fn findings(findings: &CheckFindings, verbosity: Verbosity) -> String {
    let mut parts = Vec::new();
    if findings.is_too_short() || findings.sites.is_empty() {
        parts.push(nothing_found(findings));
    } else if let Some(&CheckSubject::Host { cpus, seconds }) = subject(findings) {
        parts.extend(host(findings, cpus, seconds, verbosity));
    } else {
        let rows = Row::all(&findings.sites, verbosity);
        parts.extend([headline(findings), table(&rows, verbosity)]);
        parts.extend(naming_hint(rows[0].heaviest));
        parts.extend(advice(findings, rows[0].heaviest, verbosity));
    }
    parts.push(notes(findings).iter().map(|note| paragraph(note)).collect());
    parts.retain(|part| !part.is_empty());
    parts.join("\n").trim_end().to_owned()
}

/// As `show` prints them, under a line that says what they are of.
pub(crate) fn saved_findings(saved: &CheckFindings) -> String {
    let heading = |Checked { subject, at, cpu }: &Checked| {
        let brand = cpu.brand.as_deref().unwrap_or("an unnamed CPU");
        format!("Checked {}\nat {at}, on {brand} ({}).", describe(subject), cpu.slug)
    };
    let verbosity = Verbosity { whole_stacks: false, verifies: !saved.trials.is_empty() };
    let verified = verbosity.verifies.then(|| trials(saved));
    let parts = [saved.checked.as_ref().map(heading), Some(findings(saved, verbosity)), verified];
    let text = parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    // Every word of it may come from the file.
    text.lines().map(|line| offsetbench_report::printable(line) + "\n").collect()
}

/// Nothing for a gate that was passed.
pub(crate) fn gate(gate: Gate, findings: &CheckFindings, limit: f64) -> Option<String> {
    let why = match gate {
        Gate::Passed => return None,
        Gate::Exceeded => {
            let share = percent(findings.in_window.share);
            return Some(format!("{share}% is above the {limit}% of --fail-above."));
        }
        Gate::TooFewSamples => "there were too few samples".into(),
        Gate::TooMuchUnjudged => format!("{}% was not judged", percent(findings.unjudged_share())),
        Gate::UnsureOfWindow => "this CPU's window is uncertain".into(),
    };
    Some(format!("--fail-above {limit} cannot be decided: {why}."))
}

pub(super) fn subject(findings: &CheckFindings) -> Option<&CheckSubject> {
    findings.checked.as_ref().map(|checked| &checked.subject)
}

fn window(findings: &CheckFindings) -> String {
    match (findings.windows_are, findings.windows.first()) {
        (Basis::Given, Some(given)) => format!("the window {given}"),
        _ => "this CPU's slow window".into(),
    }
}

fn nothing_found(findings: &CheckFindings) -> String {
    let cpu = seconds(findings.cpu_seconds);
    if findings.is_too_short() {
        let samples = count(findings.samples, "sample");
        let more = match subject(findings) {
            Some(CheckSubject::Pids(_) | CheckSubject::Host { .. }) => {
                "Sample it for longer, or under load."
            }
            _ => "Give it more work, about a second's worth.",
        };
        return paragraph(&format!("Too short to judge: {cpu} of CPU time gave {samples}. {more}"));
    }
    if findings.windows.is_empty() {
        return paragraph(
            "No slow window was found on this CPU, so no copy was in one. To ask about a Zen 3, \
             add --window 1..31.",
        );
    }
    let copy = match findings.windows_are {
        Basis::Given => format!("in {}", window(findings)),
        Basis::Measured | Basis::Noisy => "slow".into(),
    };
    let bound = format!("at most {}% of {cpu} of CPU time", percent(findings.in_window.high));
    // The bound covers only what was judged, so alone it would be a false all-clear.
    if findings.unjudged_share() > findings.in_window.high {
        let unjudged = percent(findings.unjudged_share());
        return paragraph(&format!(
            "No copy that was seen was {copy} ({bound}), but another {unjudged}% could not be judged."
        ));
    }
    format!("No copy was {copy}: {bound}.\n")
}

fn headline(findings: &CheckFindings) -> String {
    let Estimate { share, low, high } = findings.in_window;
    let (share, low, high) = (percent(share), percent(low), percent(high));
    let (cpu, window) = (seconds(findings.cpu_seconds), window(findings));
    let gain = match findings.speedup.filter(|_| findings.has_gain()) {
        Some(likely) => {
            let (low, high) = findings.speedup_range.unwrap_or((likely, likely));
            format!("Without it the program would be {}.", about(Spread { low, likely, high }))
        }
        None if findings.is_worth_curing() => {
            "They are not slow on this CPU, so it cannot tell what a cure would gain.".into()
        }
        None => "On this machine that hardly slows the program.".into(),
    };
    format!("{share}% ({low} to {high}) of {cpu} of CPU time went to copies in {window}.\n{gain}\n")
}
