//! A result with all of its evidence. It ends with what stays on the screen: what to do.

use offsetbench_report::analysis::Analysis;
use offsetbench_report::{Topic, Verdict, render};

use super::evidence::evidence;
use super::opening::{NextSteps, what_it_means, what_to_do};
use super::parts::{TOPIC_WIDTH, status_word};
use crate::terminal::layout::hanging;
use crate::terminal::style::Style;

const STATUS_WIDTH: usize = 14;

pub(super) fn whole(analysis: &Analysis<'_>, next: &NextSteps<'_>, style: Style) -> String {
    let verdicts = &analysis.verdicts;
    let meaning = render::meaning(verdicts, analysis.exclusion.as_ref());
    let verdict_line = |&topic: &Topic| verdict_line(topic, verdicts.on(topic), style);

    let mut sections = evidence(analysis, style);
    sections.push(what_it_means(analysis, &meaning, style));
    sections.push(Topic::ALL.iter().map(verdict_line).collect());
    sections.extend(what_to_do(analysis, &meaning, next, style));
    sections.join("\n")
}

fn verdict_line(topic: Topic, verdict: &Verdict, style: Style) -> String {
    let label =
        format!("{:<TOPIC_WIDTH$}{}", topic.key(), status_word(verdict, STATUS_WIDTH, style));
    hanging(&label, TOPIC_WIDTH + STATUS_WIDTH, &render::sentence(topic, verdict))
}
