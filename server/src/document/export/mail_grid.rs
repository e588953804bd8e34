//! The table of verdicts for a mailing list. A mail is narrow, so each verdict gets tables of its
//! own, with its details below them.

use std::collections::BTreeMap;

use offsetbench_report::Topic;
use offsetbench_report::render::{Cell, Table};

use crate::document::model::{Grid, GridRow};
use crate::document::words::{Extent, Statement, confidence, counted, paragraph, plain};

impl Grid {
    pub(super) fn for_mail(&self) -> Vec<String> {
        let shown: Vec<_> = self.rows.iter().filter(|row| !row.is_folded).collect();
        let mut tables = BTreeMap::<_, Vec<_>>::new();
        for &row in &shown {
            let Some(counts) = &row.counts else { continue };
            for cell in self.cells(row).into_iter().filter(|cell| !cell.count.is_empty()) {
                let key = (counts.platform, cell.topic, !cell.count.is_confirmed());
                tables.entry(key).or_default().push((row, cell));
            }
        }
        let mut parts = Vec::new();
        for ((platform, topic, is_unconfirmed), cells) in tables {
            let title =
                format!("{}, {platform}, {}:", topic.subject(), confidence(!is_unconfirmed));
            parts.push(paragraph(&title) + &self.table(topic, &cells).to_text());
            for (row, cell) in cells {
                parts.extend(details(row, cell.remarks().into_iter().map(|own| own.sentence)));
            }
        }
        for row in &shown {
            if row.counts.is_none() {
                parts.push(paragraph(&format!("{}: no machines.", row.full_title())));
            }
            parts.extend(details(row, row.remark().map(|spans| plain(&spans))));
        }
        if shown.len() < self.rows.len() {
            let rows = counted(self.rows.len() - shown.len(), "more row");
            parts.push(paragraph(&format!(
                "The CSV has {rows}, with too few networks to stand here."
            )));
        }
        parts.push(paragraph(&self.legend()));
        parts
    }

    fn table(&self, topic: Topic, cells: &[(&GridRow, Statement<'_>)]) -> Table {
        let header = [self.heading, "verdict", "machines", "nets", Extent::usual_kind(topic)];
        let last = header.len() - 1;
        let alone = |column: usize, text: String| {
            let mut line = vec![Cell::text(""); header.len()];
            line[column] = Cell::text(text);
            line
        };
        let (mut lines, mut open_group) = (Vec::new(), None);
        for (row, cell) in cells {
            let group = row.name.group.as_ref();
            if let Some(group) = group.filter(|_| group != open_group) {
                lines.push(alone(0, format!("{}:", group.text())));
            }
            open_group = group;
            let mut extents = cell.extents().into_iter().map(|extent| {
                if extent.kind == header[last] {
                    plain(&extent.spans())
                } else {
                    extent.to_string()
                }
            });
            let all = cell.count.claim.as_ref().map(|claim| claim.counted.machines);
            let machines = all.map(|all| match cell.support().machines {
                agreeing if agreeing < all => format!("{agreeing} of {all}"),
                _ => all.to_string(),
            });
            lines.push(vec![
                Cell::text(row.title()),
                Cell::text(cell.headline()),
                Cell::number(machines),
                Cell::number(all.map(|_| cell.support().networks)),
                Cell::text(extents.next().unwrap_or_default()),
            ]);
            lines.extend(extents.map(|extent| alone(last, extent)));
        }
        Table::new(&header, lines)
    }
}

fn details(row: &GridRow, sentences: impl IntoIterator<Item = String>) -> Option<String> {
    let text: String = sentences.into_iter().map(|sentence| paragraph(&sentence)).collect();
    (!text.is_empty()).then(|| paragraph(&format!("{}:", row.full_title())) + &text)
}
