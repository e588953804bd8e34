//! Snapshots of format 1 hold figures and no sentences. This module words and draws them as they were
//! when they were cited.

mod chart;
mod csv;
mod curves;
mod mail;
mod sizes;
mod stored;
mod text;
mod verdicts;

use self::stored::PageV1;
use super::page::Page;

pub(super) fn word(stored: &PageV1) -> Page {
    let (title, subtitle) = (stored.title.clone(), stored.subtitle.clone());
    let mut page = Page { title, subtitle, sheet: csv::counts(stored), ..Page::default() };
    verdicts::add_counts(&mut page, stored);
    verdicts::add_changes(&mut page, &stored.changes);
    curves::add_windows(&mut page, &stored.series);
    sizes::add_sizes(&mut page, &stored.series);
    curves::add_extras(&mut page, &stored.series);
    Page { text: mail::whole(&page, stored), ..page }
}
