//! A grid for a mailing list: one table for each column and platform, with its details below it.

use std::collections::BTreeSet;

use offsetbench_report::render::{Cell, Table};

use super::mail_table::lay_out;
use crate::document::model::{Grid, GridRow, Span, plain};
use crate::document::words::{counted, paragraph, without_link};

impl Grid {
    pub(super) fn for_mail(&self) -> Vec<String> {
        let shown: Vec<_> = self.rows.iter().filter(|row| !row.is_folded).collect();
        let platforms: BTreeSet<_> = shown.iter().filter_map(|row| row.platform.as_ref()).collect();
        let mut parts = Vec::new();
        for platform in platforms {
            for (column, title) in self.columns.iter().enumerate() {
                let mut rows = shown.clone();
                rows.retain(|row| {
                    row.platform.as_ref() == Some(platform) && !row.cells[column].is_empty()
                });
                if !rows.is_empty() {
                    let table = lay_out(&self.column_table(&rows, column));
                    parts.push(paragraph(&format!("{title}, {platform}:")) + &table);
                }
                for row in rows {
                    parts.extend(details(&row.full_title(), &row.cells[column].dissent));
                }
            }
        }
        for row in &shown {
            if row.platform.is_none() {
                parts.push(paragraph(&format!("{}: no machines.", row.full_title())));
            }
            parts.extend(details(&row.full_title(), &row.remarks));
        }
        if shown.len() < self.rows.len() {
            let rows = counted(self.rows.len() - shown.len(), "more row");
            parts.push(paragraph(&format!(
                "The CSV has {rows}, with too few networks to stand here."
            )));
        }
        parts.push(paragraph(&self.legend));
        parts
    }

    fn column_table(&self, rows: &[&GridRow], column: usize) -> Table {
        let line =
            |name: &str, verdict: &str, count: &str, networks: Option<usize>, extent: &str| {
                let (name, verdict, count) =
                    (Cell::text(name), Cell::text(verdict), Cell::text(count));
                vec![name, verdict, count, Cell::number(networks), Cell::text(extent)]
            };
        // A mail is narrow, so the word that opens the first extent, such as "window", heads them all.
        let first =
            rows.iter().flat_map(|row| &row.cells[column].extents).next().map(|spans| plain(spans));
        let kind = first.as_deref().and_then(|text| text.split(' ').next()).unwrap_or_default();
        let shortened =
            |spans: &Vec<Span>| plain(spans).trim_start_matches(kind).trim_start().to_owned();
        let (mut lines, mut open_group) = (Vec::new(), None);
        for row in rows {
            if let Some(group) = row.group.as_ref().filter(|&group| Some(group) != open_group) {
                lines.push(line(&format!("{}:", group.text()), "", "", None, ""));
            }
            open_group = row.group.as_ref();
            let cell = &row.cells[column];
            let mut extents = cell.extents.iter().map(shortened);
            let first = extents.next().unwrap_or_default();
            lines.push(line(
                &row.title(),
                &cell.headline,
                &cell.count,
                Some(cell.networks),
                &first,
            ));
            lines.extend(extents.map(|extent| line("", "", "", None, &extent)));
        }
        Table::new(&[&self.heading, "verdict", "machines", "nets", kind], lines)
    }
}

/// A link to a split page follows its sentence on a line of its own, as a path: see [`with_site`].
fn details(title: &str, sentences: &[Vec<Span>]) -> Option<String> {
    let sentence = |spans: &Vec<Span>| {
        let words = without_link(spans);
        let path = match spans.last() {
            Some(Span::Link { href, .. }) if words.len() < spans.len() => format!("{href}\n"),
            _ => String::new(),
        };
        paragraph(&plain(words)) + &path
    };
    let text: String = sentences.iter().map(sentence).collect();
    (!text.is_empty()).then(|| paragraph(&format!("{title}:")) + &text)
}

/// Makes whole addresses of the paths in a page's text. A snapshot stores only paths, since a site
/// may move.
pub(crate) fn with_site(text: &str, site: &str) -> String {
    let line = |line: &str| {
        let is_ours =
            line.contains("?by=") || line.starts_with("/trials/") || line == "/copies.c\n";
        let is_path = line.starts_with('/') && is_ours && !line.contains(' ');
        if is_path { format!("{site}{line}") } else { line.to_owned() }
    };
    text.split_inclusive('\n').map(line).collect()
}
