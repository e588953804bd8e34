//! A site's runs in memory, and the pages that they make.

use std::collections::{BTreeMap, HashMap};

use askama::Template;
use offsetbench_report::cpu::Signature;
use scraper::{Html, Selector};
use uuid::Uuid;

use crate::builder::Run;
use crate::chart::Chart;
use crate::cohort::{Index, Listing, Subject, Survey};
use crate::derive::Derived;
use crate::document::{Block, Document, Grid, sheet};

#[derive(Default)]
pub(crate) struct Sample {
    pub(crate) index: Index,
    digests: HashMap<Uuid, Vec<u8>>,
    /// The number of the last machine that [`Self::add`] made up. Tests give theirs positive ones.
    last_machine: i64,
}

pub(crate) struct Page {
    pub(crate) survey: Survey,
    pub(crate) document: Document,
}

#[derive(Template)]
#[template(path = "grid.html")]
struct GridHtml<'a> {
    grid: &'a Grid,
}

pub(crate) fn cpu(slug: &str) -> Subject {
    Subject::Cpu { signature: Signature::from_slug(slug).unwrap(), by: None }
}

pub(crate) fn family(slug: &str) -> Subject {
    Subject::Family { slug: slug.into(), by: None }
}

#[track_caller]
pub(crate) fn has(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in {text}");
}

/// The one text that has these words.
#[track_caller]
pub(crate) fn only(texts: &[String], words: &str) -> String {
    let found: Vec<_> = texts.iter().filter(|text| text.contains(words)).collect();
    assert_eq!(found.len(), 1, "{words:?} in {texts:#?}");
    found[0].clone()
}

fn select(html: &str, selector: &str) -> Vec<String> {
    let words = |element: scraper::ElementRef<'_>| {
        String::from_iter(element.text()).split_whitespace().collect::<Vec<_>>().join(" ")
    };
    Html::parse_fragment(html).select(&Selector::parse(selector).unwrap()).map(words).collect()
}

impl Sample {
    /// Adds `count` machines, each on a network of its own. Each makes these runs, in this order.
    pub(crate) fn add(&mut self, count: usize, history: &[Run]) -> &mut Self {
        self.add_machines(count, history, |machine| machine)
    }

    /// The same, with all of them on one network.
    pub(crate) fn add_lab(&mut self, count: usize, history: &[Run]) -> &mut Self {
        let network = self.last_machine - 1;
        self.add_machines(count, history, |_| network)
    }

    fn add_machines(
        &mut self,
        count: usize,
        history: &[Run],
        network_of: impl Fn(i64) -> i64,
    ) -> &mut Self {
        let history: Vec<_> = history.iter().map(|run| Derived::from(&run.report())).collect();
        for _ in 0..count {
            self.last_machine -= 1;
            for run in &history {
                self.store(run, self.last_machine, network_of(self.last_machine));
            }
        }
        self
    }

    pub(crate) fn upload(&mut self, run: &Run, machine: i64, network: i64) -> Uuid {
        self.store(&Derived::from(&run.report()), machine, network)
    }

    pub(crate) fn store(&mut self, run: &Derived, machine: i64, network: i64) -> Uuid {
        let seq = self.digests.len() as i64 + 1;
        let (id, day) = (Uuid::from_u128((seq as u128) << 96), jiff::civil::date(2026, 1, 10));
        let listing = Listing {
            id,
            seq,
            machine,
            network,
            measured_on: day,
            uploaded_on: day,
            counts: run.exclusion.is_none(),
            summary: serde_json::from_str(&run.summary).unwrap(),
            facets: serde_json::from_str(&run.facets).unwrap(),
        };
        let runs = self.index.compact(&[listing]);
        self.index.replace(&[], runs);
        self.digests.insert(id, run.digest.clone());
        id
    }

    pub(crate) fn remove(&mut self, id: Uuid) {
        self.index.replace(&[id], Vec::new());
    }

    pub(crate) fn page(&self, subject: Subject) -> Page {
        let plan = subject.plan(&self.index);
        let digests = plan.sampled_runs().into_iter().map(|id| (id, self.digests[&id].clone()));
        let (survey, _) = plan.finish(&digests.collect());
        Page { document: Document::of_survey(&survey), survey }
    }
}

impl Page {
    /// Its text for a mail, without the line breaks.
    pub(crate) fn text(&self) -> String {
        self.document
            .to_text("https://example.org")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub(crate) fn csv(&self) -> Vec<BTreeMap<String, String>> {
        let csv = sheet(&self.survey, &self.document).to_csv();
        csv::Reader::from_reader(csv.as_bytes()).into_deserialize().map(Result::unwrap).collect()
    }

    /// One column of the CSV, in the rows of one verdict.
    pub(crate) fn column(&self, verdict: &str, column: &str) -> Vec<String> {
        let rows = self.csv().into_iter().filter(|row| row["verdict"] == verdict);
        rows.map(|row| row[column].clone()).collect()
    }

    pub(crate) fn chart(&self, name: &str) -> &Chart {
        self.document.chart(name).unwrap()
    }

    /// The words of each element of a chart that matches.
    pub(crate) fn select(&self, chart: &str, selector: &str) -> Vec<String> {
        select(&self.chart(chart).svg, selector)
    }

    /// The same in the HTML of its tables of verdicts.
    pub(crate) fn table(&self, selector: &str) -> Vec<String> {
        let html = self.document.blocks().filter_map(|block| match block {
            Block::Grid(grid) => Some(GridHtml { grid }.to_string()),
            _ => None,
        });
        select(&String::from_iter(html), selector)
    }

    pub(crate) fn opening(&self) -> String {
        self.document.preview()
    }
}
