//! The figures of a page, for a spreadsheet.

use offsetbench_report::Topic;
use offsetbench_report::cpu::Platform;
use offsetbench_report::render::{Cell, Table};

use crate::cohort::{Count, PLATFORMS, Record, Subject, Survey};
use crate::document::cohorts::verdict_rows;
use crate::document::model::{Block, Document, GridRow, Section};
use crate::document::trials::trial_sheet;
use crate::document::words::{Span, Statement, plain};

const VERDICT_COLUMNS: &str = "group cohort slug platform verdict status confidence affected \
                               machines networks runs slowdown slowdown_p10 slowdown_p90 extent \
                               inconclusive cause mild slowdown_networks extents remarks \
                               depends_on shoulders headline";
/// The page's other tables have a row for each of their cells.
const CELL_COLUMNS: [&str; 4] = ["table", "row", "column", "value"];

/// Where a download comes from, so that it can be cited once it has left the site.
pub(crate) struct Provenance {
    pub(crate) title: String,
    pub(crate) date: String,
    pub(crate) address: String,
}

impl Provenance {
    /// The source is in every row, so that the file stays one table, and files can be joined.
    pub(crate) fn csv_of(&self, mut table: Table) -> String {
        table.header.extend(["title", "date", "address"].map(String::from));
        for row in &mut table.rows {
            row.extend([&self.title, &self.date, &self.address].map(Cell::text));
        }
        table.to_csv()
    }
}

/// Every table of the page is in it, and every cohort, however prominent.
pub(crate) fn sheet(survey: &Survey, document: &Document) -> Table {
    if let Some(trial) = &survey.trial {
        return trial_sheet(trial);
    }
    if matches!(survey.subject, Subject::Thresholds { .. } | Subject::Case { .. }) {
        return tables_of(document);
    }
    let header: Vec<_> = VERDICT_COLUMNS.split(' ').chain(CELL_COLUMNS).collect();
    let blanks = |count| vec![Cell::text(""); count];
    let mut rows = Vec::new();
    let cohorts = survey.cohorts().flat_map(|cohort| verdict_rows(&survey.subject, cohort));
    for verdict in cohorts.flat_map(|row| verdict_lines(&survey.subject, &row)) {
        rows.push([verdict, vec![Cell::text("verdicts")], blanks(CELL_COLUMNS.len() - 1)].concat());
    }
    for cell in document.sections.iter().flat_map(cell_rows) {
        rows.push([blanks(header.len() - CELL_COLUMNS.len()), cell.into()].concat());
    }
    Table::new(&header, rows)
}

/// For a page without verdicts.
fn tables_of(document: &Document) -> Table {
    Table::new(&CELL_COLUMNS, document.sections.iter().flat_map(cell_rows).map(Vec::from))
}

/// One for each verdict. A cohort without machines has them under both platforms.
fn verdict_lines(page: &Subject, row: &GridRow) -> Vec<Vec<Cell>> {
    let platforms = row.counts.as_ref().map_or(PLATFORMS.into(), |counts| vec![counts.platform]);
    let mut lines = Vec::new();
    for platform in platforms {
        lines.extend(page.topics().into_iter().map(|topic| verdict_line(row, platform, topic)));
    }
    lines
}

fn verdict_line(row: &GridRow, platform: Platform, topic: Topic) -> Vec<Cell> {
    let (name, counts, none) = (&row.name, row.counts.as_ref(), Count::default());
    let count = counts.map_or(&none, |counts| counts.count(topic));
    let (record, statement) = (Record::from(count), Statement::of_count(count, topic, &row.cohort));
    let mut remarks: Vec<_> = statement.remarks().into_iter().map(|own| own.sentence).collect();
    remarks.extend(row.remark().map(|spans| plain(&spans)));
    // Such as "2113..524287 (3); 8193..524287 (1)", with the machines in brackets.
    let extents = record.extents.iter().map(|one| format!("{one} ({})", one.support.machines));
    let shoulders =
        count.shoulders.iter().map(|one| format!("{} ({})", one.value, one.support.machines));
    vec![
        Cell::text(name.group.as_ref().map_or("", Span::text)),
        Cell::text(name.name.text()),
        Cell::text(name.detail.as_deref().unwrap_or_default()),
        Cell::text(platform.key()),
        Cell::text(topic.key()),
        Cell::text(record.status),
        Cell::text(record.confidence.key()),
        Cell::number(Some(record.affected)),
        Cell::number(Some(record.counted.machines)),
        Cell::number(Some(record.counted.networks)),
        Cell::number(Some(counts.map_or(0, |counts| counts.runs))),
        Cell::number(record.slowdown.map(|slowdown| slowdown.median)),
        Cell::number(record.slowdown.map(|slowdown| slowdown.low)),
        Cell::number(record.slowdown.map(|slowdown| slowdown.high)),
        Cell::text(record.extent.as_deref().unwrap_or_default()),
        Cell::number(Some(count.inconclusive)),
        Cell::text(record.cause.unwrap_or_default()),
        Cell::number(Some(record.mild)),
        Cell::number(record.slowdown.map(|slowdown| slowdown.networks)),
        Cell::text(extents.collect::<Vec<_>>().join("; ")),
        Cell::text(remarks.join(" | ")),
        Cell::text(record.depends_on.map_or("", |fact| fact.key())),
        Cell::text(shoulders.collect::<Vec<_>>().join("; ")),
        Cell::text(statement.in_brief()),
    ]
}

fn cell_rows(section: &Section) -> Vec<[Cell; 4]> {
    let mut rows = Vec::new();
    for block in &section.blocks {
        let (title, table) = match block {
            Block::Table(table) => (&section.heading, table),
            Block::Folded(title, table) => (title, table),
            _ => continue,
        };
        for row in &table.rows {
            for (column, cell) in table.header.iter().zip(row).skip(1) {
                rows.push([
                    Cell::text(title),
                    Cell::text(row[0].as_str()),
                    Cell::text(column),
                    cell.clone(),
                ]);
            }
        }
    }
    rows
}
