//! glibc's thresholds for a mailing list, and as the body of a commit.

use offsetbench_report::ThresholdReason;
use offsetbench_report::render::{Cell, Table, short_size};

use super::machines_on_networks;
use crate::cohort::{Identity, ThresholdCount, ThresholdRow, ValueAdvice};
use crate::document::export::lay_out;
use crate::document::words::{family_title, listed_up_to, paragraph};

const HEADER: [&str; 6] = ["threshold", "glibc", "measured", "advice", "gain/loss", "m/n"];
const MOST_VALUES: usize = 4;
const MOST_STEPPINGS: usize = 3;

pub(super) fn mail_tables(rows: &[ThresholdRow]) -> Vec<String> {
    let mut parts = Vec::new();
    for row in rows {
        let support = machines_on_networks(row.machines, row.networks);
        let title = paragraph(&format!("{}, {}, {support}:", name(row), row.platform));
        parts.push(title + &lay_out(&Table::new(&HEADER, lines(row, MOST_VALUES))));
    }
    parts.push(paragraph(&legend(rows)));
    parts
}

/// With its closing link this is about 25 lines. So it has only the value of each threshold that is
/// furthest from what was measured.
pub(super) fn commit_message(family: &str, platforms: &[ThresholdRow]) -> String {
    let family = family_title(family);
    let mut steppings = Vec::new();
    for stepping in platforms.iter().flat_map(|row| &row.steppings).map(name) {
        if !steppings.contains(&stepping) {
            steppings.push(stepping);
        }
    }
    let covered = listed_up_to(&steppings, MOST_STEPPINGS);

    let mut rows = Vec::new();
    for row in platforms {
        let mut heading = vec![Cell::text(""); HEADER.len()];
        let support = machines_on_networks(row.machines, row.networks);
        heading[0] = Cell::text(format!("{}, {support}:", row.platform));
        rows.push(heading);
        rows.extend(lines(row, 1));
    }
    let parts = [
        paragraph(&format!("x86: Measured memcpy and memset thresholds for {family}")),
        paragraph(&format!("Crossovers with a vector loop, on {covered}.")),
        lay_out(&Table::new(&HEADER, rows)),
        paragraph(&legend(platforms)),
    ];
    parts.join("\n")
}

fn name(row: &ThresholdRow) -> String {
    match &row.identity {
        Identity::Family(slug) => family_title(slug),
        Identity::Stepping(signature) => signature.title(),
        _ => String::new(),
    }
}

fn lines(row: &ThresholdRow, most_values: usize) -> Vec<Vec<Cell>> {
    let mut lines = Vec::new();
    for count in &row.counts {
        lines.extend(count.values.iter().take(most_values).map(|value| line(count, value)));
    }
    lines
}

fn line(count: &ThresholdCount, value: &ValueAdvice) -> Vec<Cell> {
    let range = count.measured.as_ref().map(|crossover| crossover.range);
    let measured =
        range.map(|range| format!("{}..{}", short_size(range.first()), short_size(range.last())));
    let target = value.suggested.map(|size| format!(" {}", short_size(size))).unwrap_or_default();
    let mark = if value.reason == ThresholdReason::Window { "*" } else { "" };
    let effect = value.gain.zip(value.loss).map(|(gain, loss)| format!("{gain:.2}/{loss:.2}"));
    let or_dash = |text: Option<String>| Cell::text(text.as_deref().unwrap_or("-"));
    vec![
        Cell::text(count.kind.key()),
        or_dash(value.current.map(short_size)),
        or_dash(measured),
        Cell::text(format!("{}{target}{mark}", value.advice.key())),
        or_dash(effect),
        Cell::number(Some(format!("{}/{}", value.machines, value.networks))),
    ]
}

fn legend(rows: &[ThresholdRow]) -> String {
    let mut values = rows.iter().flat_map(|row| &row.counts).flat_map(|count| &count.values);
    let mut legend = "Advice follows the worst microcode. gain/loss: typical and worst case. m/n: \
                      machines and networks that give it."
        .to_owned();
    if values.any(|value| value.reason == ThresholdReason::Window) {
        legend += " *: a slow window overrules the crossover.";
    }
    legend
}
