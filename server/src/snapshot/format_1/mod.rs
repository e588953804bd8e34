//! Snapshots of format 1 hold figures and no sentences. This module words them as they were worded
//! when they were cited.
//!
//! It shares no wording and no rule with live pages, on purpose: those may improve, and these must
//! not change. Do not bring it up to date.

mod csv;
mod curves;
mod mail;
mod sizes;
mod stored;
mod verdicts;

use offsetbench_report::render::Table;

use self::stored::PageV1;
use crate::document::Document;

/// Gives the page and its CSV.
pub(super) fn open(json: &[u8]) -> serde_json::Result<(Document, String)> {
    let page: PageV1 = serde_json::from_slice(json)?;
    let mut document = Document::new(&page.title, &page.subtitle);
    verdicts::add_counts(&mut document, &page);
    verdicts::add_changes(&mut document, &page.changes);
    curves::add_windows(&mut document, &page.series);
    sizes::add_sizes(&mut document, &page.series);
    curves::add_extras(&mut document, &page.series);
    document.freeze_text(document.mail_body(Table::to_text));
    Ok((document, csv::counts(&page)))
}
