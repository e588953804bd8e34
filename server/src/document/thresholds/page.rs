//! Words the advice on glibc's thresholds for a page.

use offsetbench_report::{Size, ThresholdAdvice, ThresholdKind, ThresholdReason};

use super::machines_on_networks;
use super::mail::{commit_message, mail_tables};
use crate::cohort::{
    CONFIRMING_NETWORKS, Confidence, Identity, Subject, Survey, ThresholdCount, ThresholdRow,
    ValueAdvice,
};
use crate::document::model::released::{
    Column, Detail, ThresholdLine, ThresholdTable, VerdictCell,
};
use crate::document::model::{Block, Document, Span};
use crate::document::words::naming::{family_link, stepping_link};

/// Each size of cache gives glibc another value, so a cell needs a bound on them.
const MOST_VALUES: usize = 4;

const HOW_TO_READ: &str = "“Measured” is the range of sizes in which the crossover with a vector \
                           loop lies, each end the median of the networks. Advice is for glibc’s \
                           value above it. It takes one vote a network and follows the worst \
                           microcode; the gain is typical, and the loss is the worst seen.";

impl Document {
    pub(in crate::document) fn add_thresholds(&mut self, survey: &Survey) {
        let is_own_page = matches!(survey.subject, Subject::Thresholds(_));
        let blocks = match survey.thresholds.as_slice() {
            [] if is_own_page => vec![Block::Paragraph("No run has measured these yet.".into())],
            [] => Vec::new(),
            rows => vec![
                Block::Thresholds(table(rows, &survey.subject)),
                Block::Caption(HOW_TO_READ.into()),
            ],
        };
        self.add("thresholds", "glibc's thresholds", blocks);
        if let Subject::Thresholds(Some(slug)) = &survey.subject
            && !survey.thresholds.is_empty()
        {
            self.freeze_text(commit_message(slug, &survey.thresholds));
        }
    }
}

fn table(rows: &[ThresholdRow], page: &Subject) -> ThresholdTable {
    let column =
        |kind: ThresholdKind| Column { subject: kind.key().into(), key: kind.challenger().into() };
    ThresholdTable {
        heading: if matches!(page, Subject::Cpu { .. }) { "Stepping" } else { "Family" }.into(),
        columns: ThresholdKind::ALL.map(column).into(),
        rows: rows.iter().map(|row| line(row, page)).collect(),
        mail: mail_tables(rows),
    }
}

fn line(row: &ThresholdRow, page: &Subject) -> ThresholdLine {
    let support = machines_on_networks(row.machines, row.networks);
    let mut details = vec![Span::Text(row.platform.to_string()), Span::Text(support)];
    let name = match &row.identity {
        Identity::Stepping(signature) => stepping_link(*signature),
        Identity::Family(slug) => {
            if !matches!(page, Subject::Thresholds(Some(_))) {
                let href = format!("/thresholds?family={slug}");
                details.push(Span::Link { text: "As a commit message".into(), href });
            }
            family_link(slug)
        }
        _ => Span::Text(String::new()),
    };
    ThresholdLine {
        name,
        details,
        cells: row.counts.iter().map(cell).collect(),
        steppings: row.steppings.iter().map(|stepping| line(stepping, page)).collect(),
    }
}

fn cell(count: &ThresholdCount) -> VerdictCell {
    let Some((first, others)) = count.values.split_first() else {
        return VerdictCell {
            standing: "not_measured".into(),
            confidence: Confidence::Provisional.key().into(),
            headline: "not measured".into(),
            details: Vec::new(),
        };
    };
    let mut details =
        vec![Detail::text(format!("glibc: {}", value_words(first.current))), measured(count)];
    details.extend(consequences(first).into_iter().map(Detail::text));
    for other in others.iter().take(MOST_VALUES - 1) {
        let support = machines_on_networks(other.machines, other.networks);
        let (value, advice) = (value_words(other.current), advice_words(other));
        details.push(Detail::text(format!("Where glibc has {value}: {advice} ({support})")));
    }
    if count.values.len() > MOST_VALUES {
        details.push(Detail::text(format!("and {} more values", count.values.len() - MOST_VALUES)));
    }
    let is_confirmed = first.networks >= CONFIRMING_NETWORKS;
    let confidence = if is_confirmed { Confidence::Confirmed } else { Confidence::Provisional };
    let standing = match first.advice {
        _ if first.advises_change() => "affected",
        ThresholdAdvice::Keep => "not_affected",
        _ => "inconclusive",
    };
    VerdictCell {
        standing: standing.into(),
        confidence: confidence.key().into(),
        headline: advice_words(first),
        details,
    }
}

fn measured(count: &ThresholdCount) -> Detail {
    let Some(crossover) = &count.measured else {
        return Detail::text("measured: no crossover".into());
    };
    let (range, widest) = (crossover.range, crossover.widest);
    let mut text = format!("measured: {} to {}", range.first(), range.last());
    if crossover.machines != count.machines {
        text += &format!(" ({})", machines_on_networks(crossover.machines, crossover.networks));
    }
    if widest != range {
        text += &format!("; at the extremes {} and {}", widest.first(), widest.last());
    }
    Detail::text(text)
}

/// Why, to what effect, and on whose word.
fn consequences(value: &ValueAdvice) -> Vec<String> {
    let mut lines = Vec::new();
    if matches!(value.reason, ThresholdReason::Window | ThresholdReason::NotUsed) {
        lines.push(value.reason.explanation().to_owned());
    }
    if let (Some(gain), Some(loss)) = (value.gain, value.loss) {
        lines.push(format!("gain {gain:.2}x, loss {loss:.2}x"));
    }
    if let Some((stepping, microcode)) = &value.worst {
        lines.push(format!("by the worst: {}, microcode {microcode}", stepping.title()));
    }
    lines.push(format!("advised by {}", machines_on_networks(value.machines, value.networks)));
    lines
}

fn advice_words(value: &ValueAdvice) -> String {
    match value.suggested {
        Some(size) => format!("{} to {size}", value.advice.key()),
        None => value.advice.key().into(),
    }
}

fn value_words(current: Option<Size>) -> String {
    current.map_or_else(|| "none".into(), |size| size.to_string())
}
