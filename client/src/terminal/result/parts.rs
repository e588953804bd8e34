//! What the sections of a result are made of.

use offsetbench_report::render::{Meaning, Outlook};
use offsetbench_report::{Status, Verdict};

use crate::terminal::style::Style;

pub(super) const BOLD: &str = "1";
const DIM: &str = "2";
pub(super) const RED: &str = "1;31";
pub(super) const GREEN: &str = "1;32";
const YELLOW: &str = "1;33";

pub(super) const TOPIC_WIDTH: usize = 12;

pub(super) fn titled(title: &str, body: &str, style: Style) -> String {
    format!("{}\n{body}", style.paint(BOLD, title))
}

pub(super) fn headline(meaning: &Meaning, style: Style) -> String {
    let colour = match meaning.outlook {
        Outlook::Affected => RED,
        Outlook::Mild | Outlook::Unsure => YELLOW,
        Outlook::Clean => GREEN,
    };
    style.paint(colour, meaning.headline) + "\n"
}

/// In its colour, and padded to `width` columns.
pub(super) fn status_word(verdict: &Verdict, width: usize, style: Style) -> String {
    let colour = match verdict.status {
        Status::Affected => RED,
        Status::NotAffected => GREEN,
        Status::Inconclusive => YELLOW,
        Status::NotMeasured => DIM,
    };
    style.paint(colour, &format!("{:<width$}", verdict.word()))
}
