//! The live pages and their canonical addresses. An address leaves out whatever does not matter,
//! so one view has one cache key and one snapshot.

use std::collections::BTreeSet;

use offsetbench_report::cpu::{Signature, family_name, known_models};
use offsetbench_report::glibc::Release;
use uuid::Uuid;

use super::error::{Problem, quoted};
use crate::cohort::{Member, Split, Subject};

pub(super) const OVERVIEW: &str = "/overview";

#[derive(Clone)]
pub(super) enum View {
    Home,
    /// The form alone, perhaps with its first choice made.
    ChooseCohorts(Option<Member>),
    RefusedComparison(Box<RefusedComparison>),
    /// `page` is of a stepping's runs, or of the libc builds.
    Cohorts {
        subject: Subject,
        page: usize,
    },
    Run(Uuid),
    Snapshot(String),
}

/// A comparison that cannot be shown, and what the form must still hold.
#[derive(Clone)]
pub(super) struct RefusedComparison {
    pub(super) chosen: Vec<Member>,
    /// What could not be understood.
    pub(super) typed: Vec<String>,
    pub(super) problem: Problem,
}

#[derive(Clone, PartialEq)]
pub(super) enum Format {
    Html,
    Text,
    Csv,
    Chart(String),
    Benchtest,
    /// A snapshot's own style sheet.
    Style,
}

impl Format {
    /// Splits `zen-3.txt` into `zen-3` and [`Format::Text`].
    pub(super) fn split_suffix(name: &str) -> (&str, Self) {
        match name.rsplit_once('.') {
            Some((stem, "txt")) => (stem, Self::Text),
            Some((stem, "csv")) => (stem, Self::Csv),
            _ => (name, Self::Html),
        }
    }

    /// Of a file below a page, such as `sweep.svg`.
    pub(super) fn of_file(file: &str) -> Option<Self> {
        match file {
            "benchtest.json" => Some(Self::Benchtest),
            "style.css" => Some(Self::Style),
            _ => file.strip_suffix(".svg").map(|name| Self::Chart(name.into())),
        }
    }
}

/// A path and its query, between which a format's suffix goes.
#[derive(Clone)]
pub(super) struct Location {
    path: String,
    query: String,
}

impl Location {
    pub(super) fn in_format(&self, format: &Format) -> String {
        let suffix = match format {
            Format::Html => String::new(),
            Format::Text => ".txt".into(),
            Format::Csv => ".csv".into(),
            // That page has one chart, which bears its name.
            Format::Chart(_) if self.path == OVERVIEW => ".svg".into(),
            Format::Chart(name) => format!("/{name}.svg"),
            Format::Benchtest => "/benchtest.json".into(),
            Format::Style => "/style.css".into(),
        };
        format!(
            "{}{suffix}{}{}",
            self.path,
            if self.query.is_empty() { "" } else { "?" },
            self.query
        )
    }

    pub(super) fn chart(&self, name: &str) -> String {
        self.in_format(&Format::Chart(name.into()))
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.in_format(&Format::Html))
    }
}

impl View {
    pub(super) fn location(&self) -> Location {
        let by =
            |by: &Option<Split>| by.iter().map(|split| format!("by={}", split.key())).collect();
        let release = |glibc: &Release| {
            (*glibc != Release::NEWEST).then(|| format!("glibc={glibc}")).into_iter()
        };
        let member = |name, member| format!("{name}={}", member_key(member));
        let (path, mut query): (String, Vec<String>) = match self {
            Self::Home => ("/".into(), vec![]),
            Self::ChooseCohorts(first) => {
                ("/compare".into(), first.iter().map(|first| member("first", first)).collect())
            }
            Self::RefusedComparison(_) => ("/compare".into(), vec![]),
            Self::Run(id) => (format!("/runs/{id}"), vec![]),
            Self::Snapshot(id) => (format!("/snapshots/{id}"), vec![]),
            Self::Cohorts { subject, .. } => match subject {
                Subject::Overview => (OVERVIEW.into(), vec![]),
                Subject::Matrix => ("/cpus".into(), vec![]),
                Subject::Libc => ("/libc".into(), vec![]),
                Subject::Case { family, glibc } => {
                    (format!("/families/{family}/case"), release(glibc).collect())
                }
                Subject::Thresholds { family, glibc } => {
                    let query = family.iter().map(|slug| format!("family={slug}"));
                    ("/thresholds".into(), query.chain(release(glibc)).collect())
                }
                Subject::Family { slug, by: split } => (format!("/families/{slug}"), by(split)),
                Subject::Cpu { signature, by: split } => (format!("/cpus/{signature}"), by(split)),
                Subject::Compare(members) => (
                    "/compare".into(),
                    members.iter().map(|cohort| member("cohort", cohort)).collect(),
                ),
            },
        };
        if let Self::Cohorts { page: page @ 2.., .. } = self {
            query.push(format!("page={page}"));
        }
        Location { path, query: query.join("&") }
    }
}

impl From<Subject> for View {
    fn from(subject: Subject) -> Self {
        Self::Cohorts { subject, page: 1 }
    }
}

pub(super) fn parse_signature(slug: &str) -> Result<Signature, Problem> {
    Signature::from_slug(slug).ok_or_else(|| {
        Problem::not_found(format!("{} is not a stepping: that is vendor, family, model and stepping in hex, such as amd-19-21-0", quoted(slug)))
    })
}

pub(super) fn parse_family(slug: &str) -> Result<String, Problem> {
    let slug = slug.to_ascii_lowercase();
    if family_name(&slug).is_some() {
        return Ok(slug);
    }
    let hint = match similar_families(&slug).as_slice() {
        [] => "Zen 3, for one, is zen-3".to_owned(),
        similar => format!("perhaps you mean {}", similar.join(", ")),
    };
    Err(Problem::not_found(format!("no family is called {}; {hint}", quoted(&slug))))
}

/// Those whose slugs begin with the same three letters.
fn similar_families(slug: &str) -> Vec<String> {
    let Some(start) = slug.get(..3) else { return Vec::new() };
    let known = known_models().iter().map(|model| model.first().family_slug());
    known.filter(|known| known.starts_with(start)).collect::<BTreeSet<_>>().into_iter().collect()
}

pub(super) fn parse_run_id(id: &str) -> Result<Uuid, Problem> {
    id.parse().map_err(|_| {
        Problem::not_found(format!(
            "{} is not a run's id, which has 36 characters; check that the link is whole",
            quoted(id)
        ))
    })
}

pub(super) fn member_key(member: &Member) -> String {
    match member {
        Member::Family(slug) => format!("family:{slug}"),
        Member::Cpu(signature) => format!("cpu:{signature}"),
        Member::Run(id) => format!("run:{id}"),
    }
}

pub(super) fn parse_member(text: &str) -> Result<Member, Problem> {
    // The form also takes a run's id or address as it was copied, whatever stands around the id.
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let bare_run = words.find_map(|word| word.parse().ok());
    match (text.split_once(':'), bare_run) {
        (Some(("family", slug)), _) => parse_family(slug).map(Member::Family),
        (Some(("cpu", slug)), _) => parse_signature(slug).map(Member::Cpu),
        (_, Some(id)) => Ok(Member::Run(id)),
        (Some(("run", id)), None) => parse_run_id(id).map(Member::Run),
        _ => Err(Problem::bad_parameter(
            "cohort",
            format!("{} is not family:SLUG, cpu:SLUG or run:ID", quoted(text)),
        )),
    }
}
