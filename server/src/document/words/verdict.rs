//! Words for one verdict of one cohort: its claim, and where its machines are slow.

use offsetbench_report::Topic;

use super::naming::stepping_links;
use super::phrases::{counted, times};
use super::statement::{Statement, Tone, Wording, figure_words};
use crate::cohort::{Count, Identity, RunOutcome, SharedExtent, Support};
use crate::document::model::Span;

/// A table lists this many differing windows, sizes or shoulders for one verdict.
const MOST_EXTENTS: usize = 8;

impl Wording for RunOutcome {
    fn word(&self) -> String {
        let word = match self {
            Self::Affected => "affected",
            Self::Mild => "mild",
            Self::Clean => "not affected",
            Self::Inconclusive => "inconclusive",
            Self::NotMeasured => "not measured",
        };
        word.into()
    }

    fn tone(&self) -> Tone {
        match self {
            Self::Affected => Tone::Bad,
            Self::Mild => Tone::Mild,
            Self::Clean => Tone::Good,
            Self::Inconclusive | Self::NotMeasured => Tone::Unknown,
        }
    }
}

impl Statement {
    pub(crate) fn of_count(count: &Count, topic: Topic, cohort: &Identity) -> Self {
        let machines = |count| counted(count, "machine");
        let mut statement = match &count.claim {
            Some(claim) => Self::of_cohort(claim, count, Some(cohort)),
            None if count.inconclusive > 0 => {
                Self { count: machines(count.inconclusive), ..Self::absent("inconclusive") }
            }
            None if count.unable > 0 => {
                Self { count: "cannot show it".into(), ..Self::absent("not measured") }
            }
            None => Self::absent("not measured"),
        };
        let mut remark = |sentence| statement.dissent.push(vec![Span::Text(sentence)]);
        if count.inconclusive > 0 {
            remark(format!("The latest run was inconclusive on {}.", machines(count.inconclusive)));
        }
        if count.unable > 0 {
            remark(format!(
                "Not counted: {} whose CPU has no such window, or keeps libc out of it.",
                machines(count.unable)
            ));
        }
        if count.extents.len() > 1 || count.shoulders.len() > 1 {
            statement.mark_a_difference();
        }
        Self { extents: extents(count, topic, cohort), ..statement }
    }

    /// One run's own verdict.
    pub(crate) fn of_run(outcome: RunOutcome, slowdown: Option<f32>) -> Self {
        let figure = slowdown.map(|slowdown| format!(" {}", times(slowdown))).unwrap_or_default();
        Self { tone: outcome.tone(), ..Self::absent(&(outcome.word() + &figure)) }
    }
}

fn extents(count: &Count, topic: Topic, cohort: &Identity) -> Vec<Vec<Span>> {
    let Some((_, caveats)) = count.claim.as_ref().map(|claim| claim.parts()) else {
        return Vec::new();
    };
    let unless_all = |support: Support| {
        if support == caveats.counted { String::new() } else { format!(" ({support})") }
    };
    let names_cpus = matches!(cohort, Identity::Build { .. })
        || (count.extents.len() > 1 && count.steppings.len() > 1);
    let has_affected = count.extents.iter().any(|extent| extent.outcome == RunOutcome::Affected);
    let line = |extent: &SharedExtent| {
        let is_of_sizes = topic == Topic::Libc || extent.ranges.is_empty();
        let mildly = if extent.outcome == RunOutcome::Mild && has_affected { "mild " } else { "" };
        let kind = if is_of_sizes { "sizes" } else { "window" };
        let text = format!("{mildly}{kind} {extent}{}", unless_all(extent.support));
        let mut spans = vec![Span::Text(text)];
        if names_cpus {
            spans.push(Span::Text(" on ".into()));
            spans.extend(stepping_links(&extent.steppings));
        }
        spans
    };
    let mut lines: Vec<_> = count.extents.iter().take(MOST_EXTENTS).map(line).collect();
    for shoulder in count.shoulders.iter().take(MOST_EXTENTS) {
        let (slowdown, support) = (figure_words(shoulder.figure), unless_all(shoulder.support));
        lines.push(vec![Span::Text(format!("shoulder {} at{slowdown}{support}", shoulder.value))]);
    }
    let more = count.extents.len() + count.shoulders.len() - lines.len();
    if more > 0 {
        lines.push(vec![Span::Text(format!("and {more} more, in the CSV"))]);
    }
    lines
}
