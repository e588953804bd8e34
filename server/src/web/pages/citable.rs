//! What the pages of cohorts, runs and snapshots share: one document, in several formats.

use askama::Template;
use offsetbench_report::render::{Table, ascii};

use super::controls::{Controls, Frozen};
use super::fixed::STYLE;
use crate::config::PublicUrl;
use crate::document::{Block, Document, Provenance, with_site};
use crate::snapshot::{self, Files};
use crate::web::address::{Format, Location};
use crate::web::citing::today;
use crate::web::error::{Problem, quoted};
use crate::web::rendered::{CSV, HTML, Rendered, SVG, TEXT};

#[derive(Template)]
#[template(path = "citable.html")]
pub(in crate::web) struct Citable {
    pub(super) site: PublicUrl,
    pub(super) location: Location,
    pub(super) document: Document,
    pub(super) controls: Controls,
}

impl Citable {
    pub(super) fn in_format(
        self,
        format: &Format,
        csv: impl FnOnce(&Provenance, &Document) -> String,
    ) -> Result<Rendered, Problem> {
        let source = self.source();
        match format {
            Format::Html => Ok(Rendered::new(HTML, self.to_string())),
            Format::Text => Ok(Rendered::new(TEXT, self.text())),
            Format::Csv => Ok(Rendered::new(CSV, csv(&source, &self.document))),
            Format::Chart(name) => match self.document.chart(name) {
                Some(chart) => Ok(Rendered::new(
                    SVG,
                    chart.to_file(&[source.title, source.date, source.address]),
                )),
                None => Err(Problem::not_found(format!("this page has no chart {}", quoted(name)))),
            },
            Format::Style => Err(Problem::no_such_address()),
            Format::Benchtest => {
                Err(Problem::not_found("only a run with a size ladder has benchtest JSON"))
            }
        }
    }

    pub(in crate::web) fn files_of_snapshot(
        site: PublicUrl,
        location: Location,
        document: Document,
        sheet: Table,
        frozen: Frozen,
    ) -> Files {
        let mut files = Files::new(&site.to_string());
        let controls = Controls { frozen: Some(frozen), ..Controls::default() };
        let page = Self { site, location, document, controls };
        files.add(snapshot::PAGE, page.to_string());
        files.add(snapshot::STYLE, STYLE.into());
        files.add(snapshot::TEXT, page.text());
        files.add(snapshot::CSV, page.source().csv_of(sheet));
        for chart in page.document.charts() {
            let Provenance { title, date, address } = page.source();
            files.add(&format!("{}.svg", chart.name), chart.to_file(&[title, date, address]));
        }
        files
    }

    fn source(&self) -> Provenance {
        let frozen_on = self.controls.frozen.as_ref().map(|frozen| frozen.date.clone());
        Provenance {
            title: format!("offsetbench: {}", self.document.title),
            date: frozen_on.unwrap_or_else(|| today().to_string()),
            address: format!("{}{}", self.site, self.location),
        }
    }

    /// The links that close it are never wrapped.
    fn text(&self) -> String {
        let link = ascii(&format!("{}{}", self.site, self.location));
        let source = match &self.controls.frozen {
            Some(Frozen { date, live, .. }) => {
                let live = ascii(&format!("{}{live}", self.site));
                format!("Snapshot of {date}, CC0:\n{link}\nCurrent figures:\n{live}\n")
            }
            None => format!("As of {}, CC0:\n{link}\n", today()),
        };
        format!("{}\n{source}", with_site(&self.document.to_text(), &self.site.to_string()))
    }
}
