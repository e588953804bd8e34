//! Wrapped text.

use offsetbench_report::render::{WIDTH, wrap};
use offsetbench_report::{Topic, Verdicts};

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

/// Such as "cpu affected, libc not affected, kernel mild, large_copy not measured".
pub(crate) fn verdicts_in_brief(verdicts: &Verdicts) -> String {
    let brief = |&topic: &Topic| format!("{} {}", topic.key(), verdicts.on(topic).word());
    Topic::ALL.iter().map(brief).collect::<Vec<_>>().join(", ")
}
