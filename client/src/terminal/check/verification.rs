//! What `--verify` is about to do, and what it found.

use super::command_line::assignments;
use super::refusal::refusal;
use super::words::{paragraph, percent, times};
use offsetbench_check::{
    CheckFindings, CheckSubject, EXTRA_RUNS, Estimate, Gain, ROUNDS, Unverified,
};

/// Said before the first run, because a command may do things that must not be done twice.
pub(crate) fn announcement(can_repeat_input: bool) -> String {
    let input = if can_repeat_input { "read the same input" } else { "get no input" };
    paragraph(&format!(
        "--verify runs this command once, and if a cure fits, {} to {} more times. The later runs \
         {input}, and their output is discarded.",
        EXTRA_RUNS.start(),
        EXTRA_RUNS.end()
    ))
}

pub(crate) fn timed_cures(findings: &CheckFindings) -> String {
    let mut lines = vec![format!("Verified in {ROUNDS} alternating rounds, unsampled:")];
    for trial in &findings.trials {
        lines.push(format!("  {}", assignments(&trial.environment)));
        let broken = |status| format!("Do not use it: the command ended differently ({status}).");
        let sentences = [
            trial.odd_end.as_ref().map(broken),
            trial.gain.map(gain),
            trial.in_window.map(|after| change_of_share(findings.in_window, after)),
        ];
        lines.extend(sentences.into_iter().flatten().map(|sentence| format!("    {sentence}")));
    }
    lines.join("\n")
}

fn gain(gain: Gain) -> String {
    let [median, lowest, highest] = [gain.median, gain.lowest, gain.highest].map(times);
    if gain.is_proven() {
        format!("{median} faster ({lowest} to {highest}).")
    } else if gain.highest < 1.0 {
        format!("Slower: {median} the speed ({lowest} to {highest}).")
    } else {
        format!("No clear gain: {median} the speed ({lowest} to {highest}).")
    }
}

fn change_of_share(before: Estimate, after: Estimate) -> String {
    let (from, to) = (percent(before.share), percent(after.share));
    if after.high < before.low {
        format!("The window's share fell from {from}% to {to}%.")
    } else {
        format!("No clear fall in the window's share ({from}%, then {to}%), so no proof of a cure.")
    }
}

pub(crate) fn unverified(why: &Unverified, subject: &CheckSubject) -> String {
    let why = match why {
        Unverified::Unrepeatable(status) => {
            format!("run again, the command ended differently ({status})")
        }
        Unverified::Interrupted => "a signal came".into(),
        Unverified::Refused(why) => refusal(why, subject, None),
    };
    paragraph(&format!("Not verified: {why}.")).trim_end().to_owned()
}
