//! What the pages of cohorts, runs and snapshots share: one document, in several formats.

use askama::Template;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use offsetbench_report::render::Table;
use sha2::{Digest, Sha256};

use super::links::{Link, Tabs};
use crate::chart::Chart;
use crate::config::PublicUrl;
use crate::document::{Document, Provenance};
use crate::web::address::{Format, Location};
use crate::web::app::App;
use crate::web::error::{Problem, quoted};
use crate::web::rendered::{CSV, Rendered, SVG, TEXT};

/// What a page shows, and what its Cite button freezes.
pub(super) struct Figures {
    pub(super) document: Document,
    /// The table of its CSV.
    pub(super) sheet: Table,
    pub(super) cite: CiteButton,
}

/// The button sends all of this back, so that nothing is frozen but what its reader saw.
#[derive(Clone)]
pub(super) struct CiteButton {
    pub(super) location: Location,
    /// A hash of the text, the CSV and the charts.
    pub(super) fingerprint: String,
    /// The `seq` of the site's last upload, with which the same figures can be counted again.
    pub(super) last_upload: i64,
}

/// A document and the links around it. A page with more to show has a template that extends
/// `citable.html`, and keeps this in a field named `page`.
pub(super) struct Citable {
    pub(super) site: PublicUrl,
    pub(super) location: Location,
    pub(super) document: Document,
    pub(super) date: Date,
    /// For a snapshot, the page that it was taken from.
    pub(super) live: Option<Location>,
    pub(super) trail: Vec<Link>,
    pub(super) actions: Vec<Link>,
    pub(super) tabs: Option<Tabs>,
    /// The slug of the family whose feed it offers.
    pub(super) feed: Option<String>,
    pub(super) cite: Option<CiteButton>,
    /// A warning that stands above the figures.
    pub(super) notice: Option<&'static str>,
}

#[derive(Template)]
#[template(path = "citable.html")]
struct PlainPage<'a> {
    page: &'a Citable,
}

impl Figures {
    pub(super) fn new(
        location: Location,
        document: Document,
        sheet: Table,
        last_upload: i64,
    ) -> Self {
        let mut hash =
            Sha256::new().chain_update(document.to_text("")).chain_update(sheet.to_csv());
        for chart in document.charts() {
            hash.update(&chart.svg);
            hash.update(chart.notes.concat());
        }
        let fingerprint = hex::encode(&hash.finalize()[..10]);
        Self { document, sheet, cite: CiteButton { location, fingerprint, last_upload } }
    }

    pub(super) fn into_page(self, app: &App) -> (Citable, Table) {
        let page = Citable::new(app.public_url.clone(), self.cite.location.clone(), self.document);
        (Citable { cite: Some(self.cite), ..page }, self.sheet)
    }
}

impl Citable {
    pub(super) fn new(site: PublicUrl, location: Location, document: Document) -> Self {
        Self {
            site,
            location,
            document,
            date: today(),
            live: None,
            trail: Vec::new(),
            actions: Vec::new(),
            tabs: None,
            feed: None,
            cite: None,
            notice: None,
        }
    }

    pub(super) fn html(&self) -> String {
        PlainPage { page: self }.to_string()
    }

    /// The page in any format but HTML.
    pub(super) fn download(
        &self,
        format: &Format,
        csv: impl FnOnce() -> String,
    ) -> Result<Rendered, Problem> {
        match format {
            Format::Text => Ok(Rendered::new(TEXT, self.text())),
            Format::Csv => Ok(Rendered::new(CSV, csv())),
            Format::Chart(name) => match self.document.chart(name) {
                Some(chart) => Ok(Rendered::new(SVG, self.chart_file(chart))),
                None => Err(Problem::not_found(format!("this page has no chart {}", quoted(name)))),
            },
            Format::Benchtest => {
                Err(Problem::not_found("only a run with a size ladder has benchtest JSON"))
            }
            Format::Html | Format::Style => Err(Problem::no_such_address()),
        }
    }

    /// The links that close it are never wrapped.
    pub(super) fn text(&self) -> String {
        let Self { site, location, date, .. } = self;
        let source = match &self.live {
            Some(live) => {
                format!(
                    "Snapshot of {date}, CC0:\n{site}{location}\nCurrent figures:\n{site}{live}"
                )
            }
            None => format!("As of {date}, CC0:\n{site}{location}"),
        };
        format!("{}\n{source}\n", self.document.to_text(&site.to_string()))
    }

    pub(super) fn csv(&self, sheet: Table) -> String {
        self.provenance().csv_of(sheet)
    }

    pub(super) fn chart_file(&self, chart: &Chart) -> String {
        let Provenance { title, date, address } = self.provenance();
        chart.to_file(&[title, date, address])
    }

    fn provenance(&self) -> Provenance {
        Provenance {
            title: format!("offsetbench: {}", self.document.title),
            date: self.date.to_string(),
            address: format!("{}{}", self.site, self.location),
        }
    }
}

pub(super) fn today() -> Date {
    Timestamp::now().to_zoned_datetime(TimeZone::UTC).date()
}
