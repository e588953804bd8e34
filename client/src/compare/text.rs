//! A comparison in words, as ASCII within 72 columns, so that it can go into a commit message.

use offsetbench_report::analysis::Analysis;
use offsetbench_report::render::{Cell, Table, WIDTH, ascii, join, wrap};
use offsetbench_report::statistics::median_by;
use offsetbench_report::{Report, Topic, Verdict, Verdicts};

use super::facts::{self, FactChange};
use super::thresholds;
use super::verdicts::{self, VerdictChange};
use crate::terminal::extent_words;

const NO_CHANGE: &str = "No verdict or threshold changed.\n";
const ON_SPEED: &str = "Speeds are not compared, because they drift between runs. To time two\n\
    builds or settings against each other: offsetbench trial OLD NEW\n";

/// A part of the comparison, and whether it found a difference.
struct DiffPart {
    text: String,
    has_change: bool,
}

/// Each side has at least one run.
pub(crate) fn diff(before: &[Report], after: &[Report]) -> String {
    let [old, new] = [before, after].map(|side| Vec::from_iter(side.iter().map(Analysis::of)));
    let facts = facts::changes(&before[0], &after[0]);
    let sections = [verdict_section(&old, &new), threshold_section(&old, &new)];

    let mut parts = Vec::new();
    if sections.iter().all(|section| !section.has_change) {
        parts.push(NO_CHANGE.to_owned());
    }
    parts.extend(warnings(&old, &new));
    if !facts.is_empty() {
        parts.push(fact_table(&facts));
    }
    parts.extend(sections.map(|section| section.text));
    parts.push(ON_SPEED.to_owned());
    parts.join("\n")
}

/// What changed and whether the verdicts did, if the microcode, the kernel or the libc is new.
pub(crate) fn after_update(before: &Report, after: &Report) -> Option<String> {
    let facts = facts::changes(before, after);
    if !facts.iter().any(|change| change.fact.is_update()) {
        return None;
    }
    let (old, new) = ([Analysis::of(before)], [Analysis::of(after)]);
    let mut parts = vec![
        format!("This machine has changed since its last run, on {}.\n", before.measured_on),
        fact_table(&facts),
    ];
    parts.extend(warnings(&old, &new));
    parts.push(verdict_section(&old, &new).text);
    Some(parts.join("\n"))
}

fn paragraph(text: &str) -> String {
    wrap(&ascii(text), WIDTH).join("\n") + "\n"
}

fn before_and_after(title: &str, rows: impl IntoIterator<Item = [String; 3]>) -> String {
    let rows = rows.into_iter().map(|row| row.map(Cell::text).into());
    Table::new(&[title, "before", "after"], rows).to_text()
}

fn warnings(before: &[Analysis], after: &[Analysis]) -> Vec<String> {
    let mut warnings = Vec::new();
    for (name, side) in [("before", before), ("after", after)] {
        if let Some(why) = side.iter().find_map(|run| run.exclusion.as_ref()) {
            let which = if side.len() == 1 { "the run" } else { "one of the runs" };
            warnings.push(paragraph(&format!("Do not rely on {which} {name}: {why}.")));
        }
        let mut unlike = side.iter().map(|run| facts::changes(side[0].report, run.report));
        if let Some(changes) = unlike.find(|changes| !changes.is_empty()) {
            let labels = join(changes.iter().map(|change| change.fact.label()));
            warnings
                .push(paragraph(&format!("The runs {name} differ among themselves: {labels}.")));
        }
    }
    warnings
}

fn fact_table(changes: &[FactChange]) -> String {
    let row = |change: &FactChange| {
        [change.fact.label().to_owned(), change.before.clone(), change.after.clone()]
    };
    before_and_after("machine", changes.iter().map(row))
}

fn verdict_section(before: &[Analysis], after: &[Analysis]) -> DiffPart {
    let has_every_size = before.iter().chain(after).all(|run| !run.report.is_quick());
    let [old, new] =
        [before, after].map(|side| Vec::from_iter(side.iter().map(|run| run.verdicts.clone())));
    let topics = |wanted: VerdictChange| -> Vec<Topic> {
        let comparison =
            |topic| verdicts::compare(&on(&old, topic), &on(&new, topic), has_every_size);
        Topic::ALL.iter().copied().filter(|&topic| comparison(topic) == wanted).collect()
    };
    let changed = topics(VerdictChange::Changed);
    let mut text = String::new();
    if !changed.is_empty() {
        let row = |&topic: &Topic| {
            [topic.key().to_owned(), in_brief(typical(&old, topic)), in_brief(typical(&new, topic))]
        };
        text += &before_and_after("verdict", changed.iter().map(row));
    }
    let same = topics(VerdictChange::Same);
    if !same.is_empty() {
        let name = |&topic: &Topic| format!("{} ({})", topic.key(), typical(&new, topic).word());
        text += &paragraph(&format!("Unchanged verdicts: {}.", join(same.iter().map(name))));
    }
    let both_words = |topic: Topic| match (typical(&old, topic).word(), typical(&new, topic).word())
    {
        (before, after) if before == after => format!("{} ({before} in both)", topic.key()),
        (before, after) => format!("{} ({before}, then {after})", topic.key()),
    };
    for (comparison, lead) in [
        (VerdictChange::Borderline, "Too close to tell from noise"),
        (VerdictChange::Undecided, "Not compared"),
    ] {
        let topics = topics(comparison);
        if !topics.is_empty() {
            text += &paragraph(&format!("{lead}: {}.", join(topics.into_iter().map(both_words))));
        }
    }
    DiffPart { text, has_change: !changed.is_empty() }
}

fn on(side: &[Verdicts], topic: Topic) -> Vec<&Verdict> {
    side.iter().map(|verdicts| verdicts.on(topic)).collect()
}

/// Of the runs that decided it, if any did, the one with the median slowdown.
fn typical(side: &[Verdicts], topic: Topic) -> &Verdict {
    let mut decided = on(side, topic);
    decided.retain(|verdict| verdict.is_decided());
    let slowdown = |verdict: &Verdict| verdict.slowdown.unwrap_or(1.0);
    median_by(&mut decided, |a, b| slowdown(a).total_cmp(&slowdown(b))).unwrap_or(side[0].on(topic))
}

/// Such as "affected, 19.3x at 1..31".
fn in_brief(verdict: &Verdict) -> String {
    match verdict.slowdown {
        Some(slowdown) => format!("{}, {slowdown:.1}x{}", verdict.word(), extent_words(verdict)),
        None => verdict.word().to_owned(),
    }
}

fn threshold_section(before: &[Analysis], after: &[Analysis]) -> DiffPart {
    let changes = thresholds::changes(before, after);
    let has_change = !changes.is_empty();
    let has_crossovers = before.iter().chain(after).all(|run| run.thresholds.is_measured());
    let mut text = String::new();
    if has_change {
        let rows = changes
            .into_iter()
            .map(|change| [change.kind.key().into(), change.before, change.after]);
        text += &before_and_after("threshold", rows);
    } else if has_crossovers {
        text += "The thresholds and their crossovers are unchanged.\n";
    }
    if !has_crossovers {
        text += "Crossovers are not compared: they were not measured in every run.\n";
    }
    DiffPart { text, has_change }
}
