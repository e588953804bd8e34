//! Wrapped text, and aligned columns.

use offsetbench_report::render::{WIDTH, wrap};
use offsetbench_report::{Topic, Verdicts, printable, visible};

/// `text`, wrapped to the right of a `label` that is `indent` columns wide on the screen.
pub(crate) fn hanging(label: &str, indent: usize, text: &str) -> String {
    hanging_within(WIDTH, label, indent, text)
}

pub(super) fn hanging_within(width: usize, label: &str, indent: usize, text: &str) -> String {
    let lines = wrap(text, width - indent);
    format!("{label}{}\n", lines.join(&format!("\n{:indent$}", "")))
}

pub(crate) fn paragraph(text: &str) -> String {
    hanging("", 0, text)
}

/// Aligns rows of equal length. No row is wrapped, so that `grep` and `sort` find each one whole.
/// The cells may hold anything that a file or a program calls itself.
pub(crate) fn columns(rows: &[Vec<String>], to_the_right: &[usize], indent: &str) -> String {
    let harmless = |cell: &String| printable(&visible(cell));
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(harmless).collect()).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let cell = |(column, text): (usize, &String)| {
        let width = widths[column];
        if to_the_right.contains(&column) {
            format!("{text:>width$}")
        } else {
            format!("{text:<width$}")
        }
    };
    let row = |row: &Vec<String>| row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ");
    rows.iter().map(|cells| format!("{indent}{}\n", row(cells).trim_end())).collect()
}

/// Such as "cpu affected, libc not affected, kernel mild, large_copy not measured".
pub(crate) fn verdicts_in_brief(verdicts: &Verdicts) -> String {
    let brief = |&topic: &Topic| format!("{} {}", topic.key(), verdicts.on(topic).word());
    Topic::ALL.iter().map(brief).collect::<Vec<_>>().join(", ")
}
