//! The report: the share, the sites, the cure, and what could not be seen.

use super::advice::advice;
use super::host::host;
use super::notes::notes;
use super::refusal::obstacle_words;
use super::sites::{Row, naming_hint, table};
use super::verification::timed_cures;
use super::words::{Verbosity, count, describe, paragraph, percent, seconds, times};
use offsetbench_check::{
    Basis, CheckFindings, CheckSubject, Checked, Estimate, Gate, Sampler, Unjudged,
};

/// From this share on, the time that was not seen could hide a gain worth having.
const MUCH: f64 = 0.05;

/// `with_sudo` is the line that would give root to the sampler, if it lacked that.
pub(crate) fn findings(
    findings: &CheckFindings,
    verbosity: Verbosity,
    with_sudo: Option<&str>,
) -> String {
    let mut parts = Vec::from_iter(unseen_kernel(findings, with_sudo));
    if findings.is_too_short() || findings.sites.is_empty() {
        parts.push(nothing_found(findings));
    } else if let Some(&CheckSubject::Host { cpus, seconds }) = findings.subject() {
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
    let verified = verbosity.verifies.then(|| timed_cures(saved));
    let parts = [
        saved.checked.as_ref().map(heading),
        Some(findings(saved, verbosity, Some("offsetbench check --sudo ..."))),
        verified,
    ];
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

fn unseen_kernel(findings: &CheckFindings, with_sudo: Option<&str>) -> Option<String> {
    let share = *findings.unjudged.get(&Unjudged::Kernel)?;
    if share < MUCH || findings.windows.is_empty() || findings.is_too_short() {
        return None;
    }
    let opening = format!(
        "{}% of the CPU time was in the kernel, where slow copies by read() or write() could not be seen.",
        percent(share)
    );
    Some(match (findings.kernel_hidden_by, with_sudo) {
        (Some(obstacle), _) if !obstacle.yields_to_root() || with_sudo.is_none() => {
            paragraph(&format!("{opening} The reason is that {}.", obstacle_words(obstacle)))
        }
        (_, line) => format!("{}  {}\n", paragraph(&format!("{opening} To see them:")), line?),
    })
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
        let more = match findings.subject() {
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
    if findings.sampler == Sampler::User {
        return paragraph(&format!(
            "In the program's own code, copies that were {copy} took {bound}."
        ));
    }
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
        Some(ceiling) if findings.speedup_is_ceiling() => {
            format!(
                "Without that slowdown, the program would be at most {} faster.",
                times(ceiling)
            )
        }
        Some(estimate) => format!("The gain of a cure was estimated at {}.", times(estimate)),
        None if findings.is_worth_curing() => {
            "They are not slow on this CPU, so it cannot tell what a cure would gain.".into()
        }
        None => "On this machine that hardly slows the program.".into(),
    };
    format!("{share}% ({low} to {high}) of {cpu} of CPU time went to copies in {window}.\n{gain}\n")
}
