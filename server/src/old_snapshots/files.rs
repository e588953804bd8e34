//! Makes the page, the text, the CSV and the charts of one old snapshot.

use anyhow::{Result, bail};
use askama::Template;

use super::page::{Block, Cell, CohortRow, CohortTable, Page, Span, Table, counted};
use super::{chart_file, format_1};
use crate::db::OldSnapshot;
use crate::packing::unpack;
use crate::snapshot::{self, Files};

/// The page lists this many of the runs behind it.
const LISTED_RUNS: usize = 200;
/// The card beside a link names this many cohorts.
const PREVIEWED_ROWS: usize = 3;

#[derive(Template)]
#[template(path = "templates/page.html")]
struct Html<'a> {
    old: &'a OldSnapshot,
    page: &'a Page,
    site: &'a str,
    path: &'a str,
    text: &'a str,
}

pub(super) fn finish(old: &OldSnapshot, site: &str) -> Result<Files> {
    let json = unpack(&old.figures)?;
    let page: Page = match old.version {
        1 => format_1::word(&serde_json::from_slice(&json)?),
        2 | 3 => serde_json::from_slice(&json)?,
        version => bail!("format {version} is unknown"),
    };
    let path = format!("/snapshots/{}", old.id);
    let source =
        [format!("offsetbench: {}", page.title), old.taken_on.clone(), format!("{site}{path}")];
    let mut sheet = page.sheet.clone();
    // The CSV of format 1 did not say where it came from.
    if old.version > 1 {
        sheet.header.extend(["title", "date", "address"].map(String::from));
        sheet.rows.iter_mut().for_each(|row| row.extend(source.iter().map(Cell::text)));
    }
    let text = format!(
        "{}\nSnapshot of {}, CC0:\n{site}{path}\nCurrent figures:\n{site}{}\n",
        with_whole_links(&page.text, site),
        old.taken_on,
        old.path
    );

    let mut files = Files::new(site);
    files.add(snapshot::PAGE, Html { old, page: &page, site, path: &path, text: &text }.render()?);
    files.add(snapshot::STYLE, include_str!("templates/style.css").into());
    files.add(snapshot::TEXT, text);
    files.add(snapshot::CSV, to_csv(&sheet)?);
    for block in page.blocks() {
        let Block::Charts(charts) = block else { continue };
        for chart in charts {
            files.add(&format!("{}.svg", chart.name), chart_file::draw(chart, &source));
        }
    }
    Ok(files)
}

/// The stored text has only the path of each link to a split page.
fn with_whole_links(text: &str, site: &str) -> String {
    let line = |line: &str| {
        let is_path = line.starts_with('/') && line.contains("?by=") && !line.contains(' ');
        if is_path { format!("{site}{line}") } else { line.to_owned() }
    };
    text.split_inclusive('\n').map(line).collect()
}

fn to_csv(table: &Table) -> Result<String> {
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(Vec::new());
    let header: Vec<_> = table.header.iter().map(Cell::text).collect();
    for row in [&header].into_iter().chain(&table.rows) {
        writer.write_record(row.iter().map(|cell| match cell {
            // A spreadsheet would run it as a formula.
            Cell::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
                format!("'{text}")
            }
            _ => cell.as_str().to_owned(),
        }))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

impl Html<'_> {
    /// For the card that a tracker or a chat shows beside a link.
    fn preview(&self) -> String {
        let (mut answers, mut of_table) = (Vec::new(), None);
        for block in self.page.blocks() {
            match block {
                Block::Answer(text) => answers.push(text.as_str()),
                Block::Cohorts(table) => of_table = of_table.or(table_preview(table)),
                _ => {}
            }
        }
        if answers.is_empty() {
            return of_table.unwrap_or_else(|| self.page.subtitle.clone());
        }
        answers.join(" ")
    }

    fn has_slow_copies(&self) -> bool {
        let has_fault = |block: &Block| match block {
            Block::Grid(grid) => {
                let mut cells = grid.rows.iter().flat_map(|row| &row.cells);
                cells.any(|cell| cell.tone == "bad" || cell.tone == "mixed")
            }
            Block::Cohorts(table) => {
                let platforms = shown_rows(table).flat_map(|row| &row.platforms);
                let mut cells = platforms.flat_map(|platform| &platform.cells);
                cells.any(|cell| cell.standing == "affected" || cell.standing == "mixed")
            }
            _ => false,
        };
        let verdicts = self.page.sections.iter().filter(|section| section.id == "verdicts");
        verdicts.flat_map(|section| &section.blocks).any(has_fault)
    }
}

fn shown_rows(table: &CohortTable) -> impl Iterator<Item = &CohortRow> {
    table.groups.iter().filter(|group| group.folded_as.is_none()).flat_map(|group| &group.rows)
}

/// The first verdict of the first rows, with a count of the rest.
fn table_preview(table: &CohortTable) -> Option<String> {
    let subject = &table.columns.first()?.subject;
    let rows: Vec<_> = shown_rows(table).filter_map(row_preview).collect();
    let more = match rows.len().saturating_sub(PREVIEWED_ROWS) {
        0 => String::new(),
        count => format!(" And {count} more."),
    };
    let shown = rows.get(..PREVIEWED_ROWS).unwrap_or(&rows);
    (!shown.is_empty()).then(|| format!("{subject} on {}.{more}", shown.join(". ")))
}

/// "Vermeer B0: affected 19.3x (bare metal, provisional)".
fn row_preview(row: &CohortRow) -> Option<String> {
    let mut findings = Vec::new();
    for on_platform in &row.platforms {
        let Some(cell) = on_platform.cells.first() else { continue };
        let is_provisional = cell.confidence == "provisional";
        let provisional = if is_provisional { ", provisional" } else { "" };
        findings.push(format!(
            "{} ({}{provisional})",
            cell.headline,
            on_platform.platform.to_lowercase()
        ));
    }
    (!findings.is_empty()).then(|| format!("{}: {}", row.name.text(), findings.join(", ")))
}
