//! A result that fits one screen: the machine, the verdicts, a picture, and what to do.

use offsetbench_report::analysis::Analysis;
use offsetbench_report::render::{self, Meaning, Outlook};
use offsetbench_report::{Cause, Status, Topic, Verdict, Verdicts};

use super::evidence::{brand, machine};
use super::opening::{ALTERED, NextSteps, command, masking_note};
use super::parts::{TOPIC_WIDTH, headline, status_word, titled};
use crate::terminal::layout::hanging_within;
use crate::terminal::plot::plot;
use crate::terminal::style::Style;

/// Of a small terminal. Unlike the whole result, this is not meant for mail.
const SCREEN_WIDTH: usize = 79;
const PLOT_ROWS: usize = 3;

pub(super) fn brief(
    analysis: &Analysis<'_>,
    next: &NextSteps<'_>,
    show_command: &str,
    style: Style,
) -> String {
    let verdicts = &analysis.verdicts;
    let meaning = render::meaning(verdicts, analysis.exclusion.as_ref());
    let mut sections = vec![opening(analysis, &meaning, style), verdict_lines(verdicts, style)];
    if let Some(sweep) = &analysis.cpu_sweep {
        let title = "rep movsb: GB/s by distance, which is (destination - source) mod 4096";
        sections.push(titled(title, &plot(sweep.rates, &sweep.reading, PLOT_ROWS, style), style));
    }
    sections.push(what_to_do(analysis, &meaning, next, style) + &the_rest(analysis, show_command));
    sections.join("\n")
}

fn paragraph(text: &str) -> String {
    hanging_within(SCREEN_WIDTH, "", 0, text)
}

fn opening(analysis: &Analysis<'_>, meaning: &Meaning, style: Style) -> String {
    let mut text = headline(meaning, style);
    text += &paragraph(&format!("{}: {}", brand(analysis), machine(analysis)));
    text.extend(masking_note(analysis).as_deref().map(paragraph));
    let is_altered = analysis.report.system.libc.as_ref().is_some_and(|libc| libc.altered());
    if analysis.exclusion.is_some() {
        text += &paragraph(&meaning.text);
    } else if is_altered && !analysis.has_cure_in_force() {
        text += &paragraph(ALTERED);
    }
    text
}

fn verdict_lines(verdicts: &Verdicts, style: Style) -> String {
    let longest_word = Topic::ALL.iter().map(|&topic| verdicts.on(topic).word().len()).max();
    let status_width = longest_word.unwrap_or_default() + 2;
    let line = |&topic: &Topic| {
        let verdict = verdicts.on(topic);
        let label =
            format!("{:<TOPIC_WIDTH$}{}", topic.key(), status_word(verdict, status_width, style));
        hanging_within(SCREEN_WIDTH, &label, TOPIC_WIDTH + status_width, &figure(topic, verdict))
    };
    Topic::ALL.iter().map(line).collect()
}

/// Such as "rep movsb: 24.3x slower at 1..31".
pub(in crate::terminal) fn figure(topic: Topic, verdict: &Verdict) -> String {
    let subject = topic.subject();
    match (verdict.cause, verdict.slowdown) {
        (Some(Cause::Noise), _) => format!("{subject}: too noisy; close other programs"),
        (Some(Cause::Overhead), _) => format!("{subject}: the call's own cost could hide it"),
        (_, Some(slowdown)) if verdict.status == Status::Affected || verdict.is_mild() => {
            format!("{subject}: {slowdown:.1}x slower{}", extent_words(verdict))
        }
        _ => subject.to_owned(),
    }
}

/// Which copies are slow, to follow a slowdown: " at 1..31". Empty for a verdict that names none.
pub(crate) fn extent_words(verdict: &Verdict) -> String {
    let mut text = String::new();
    let about = if verdict.approximate == Some(true) { "about " } else { "" };
    if let Some(windows @ [_, ..]) = verdict.windows.as_deref() {
        text += &format!(" at {about}{}", render::join(windows));
    }
    if let Some(shoulders @ [_, ..]) = verdict.shoulders.as_deref() {
        text += &format!(", shoulder {}", render::shoulder_words(shoulders));
    }
    if let Some(sizes @ [_, ..]) = verdict.sizes.as_deref() {
        text += &format!(" for {about}{} B", render::join(sizes));
    }
    match verdict.from_size {
        Some(size) if size.is_never() => text + ", but never used",
        Some(size) => format!("{text}, from {size}"),
        None => text,
    }
}

/// Empty when there is nothing to do.
fn what_to_do(
    analysis: &Analysis<'_>,
    meaning: &Meaning,
    next: &NextSteps<'_>,
    style: Style,
) -> String {
    let mut steps = String::new();
    if meaning.outlook == Outlook::Affected {
        steps += &format!("Most programs never meet this. Does yours? {}\n", next.check_command);
    }
    for advice in render::advice_for_this_machine(analysis) {
        steps += &paragraph(&advice.text);
        steps.extend(advice.command.map(|line| command(&line, style)));
    }
    if steps.is_empty() {
        return steps;
    }
    if let Some(site) = next.site {
        steps += &format!("Services and containers: {site}{}\n", render::fix_path(analysis));
    }
    titled("What to do", &steps, style)
}

/// Where the figures are that this leaves out.
fn the_rest(analysis: &Analysis<'_>, show_command: &str) -> String {
    let mut parts = vec!["Every figure"];
    parts.extend(analysis.tuning.as_ref().map(|_| "a line that tunes glibc"));
    parts.extend(analysis.report.skipped.first().map(|_| "what was left out"));
    format!("{}: {show_command}\n", render::join(parts))
}
