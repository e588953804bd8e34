//! The parts of a page's address. A canonical address leaves out whatever does not matter, so one page
//! has one cache key and one snapshot.

use std::collections::BTreeSet;
use std::fmt;

use offsetbench_report::cpu::{Signature, family_name, known_models};
use offsetbench_report::glibc::Release;
use offsetbench_report::trial::TrialId;
use uuid::Uuid;

use super::error::{Problem, quoted};
use crate::cohort::{Member, Split, Subject};
use crate::db::Absent;

const OVERVIEW: &str = "/overview";
/// How the names begin of the charts that pages once had. Mails link to them, and cannot be edited.
const RETIRED_CHARTS: [&str; 5] = ["movsb-or-vector", "profiles", "routines", "suite-", "choices-"];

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

    /// Whether a link to this file should lead to its page, if the page no longer has the file.
    pub(super) fn is_retired(&self) -> bool {
        let Self::Chart(name) = self else { return false };
        RETIRED_CHARTS.iter().any(|start| name.starts_with(start))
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
    /// Empty, or with its `?`.
    query: String,
}

impl Location {
    pub(super) fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), query: String::new() }
    }

    /// Adds the parameter once for each of `values`, which must need no escaping.
    pub(super) fn with(
        mut self,
        name: &str,
        values: impl IntoIterator<Item: fmt::Display>,
    ) -> Self {
        for value in values {
            let separator = if self.query.is_empty() { '?' } else { '&' };
            self.query += &format!("{separator}{name}={value}");
        }
        self
    }

    pub(super) fn of(subject: &Subject) -> Self {
        let older = |glibc: Release| (glibc != Release::NEWEST).then_some(glibc);
        match subject {
            Subject::Overview => Self::new(OVERVIEW),
            Subject::Matrix => Self::new("/cpus"),
            Subject::Libc => Self::new("/libc"),
            Subject::Family { slug, by } => {
                Self::new(format!("/families/{slug}")).with("by", by.map(Split::key))
            }
            Subject::Cpu { signature, by } => {
                Self::new(format!("/cpus/{signature}")).with("by", by.map(Split::key))
            }
            Subject::Compare(members) => {
                Self::new("/compare").with("cohort", members.iter().map(member_key))
            }
            Subject::Thresholds { family, glibc } => {
                Self::new("/thresholds").with("family", family).with("glibc", older(*glibc))
            }
            Subject::Case { family } => Self::new(format!("/families/{family}/case")),
            Subject::Trial(id) => Self::new(format!("/trials/{id}")),
        }
    }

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
        format!("{}{suffix}{}", self.path, self.query)
    }

    pub(super) fn chart(&self, name: &str) -> String {
        self.in_format(&Format::Chart(name.into()))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.in_format(&Format::Html))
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

/// An id becomes part of a cache key, so it is checked before it is looked for.
pub(super) fn parse_snapshot_id(id: &str) -> Result<String, Problem> {
    let is_hex = id.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hex
        .then(|| id.to_ascii_lowercase())
        .ok_or_else(|| Problem::absent("snapshot", Absent::Unknown))
}

pub(super) fn parse_trial_id(id: &str) -> Result<TrialId, Problem> {
    id.to_ascii_lowercase().parse().map_err(|rule| {
        Problem::not_found(format!(
            "{} is no trial: {rule}; check that the link is whole",
            quoted(id)
        ))
    })
}

pub(super) fn no_such_trial() -> Problem {
    Problem::not_found("no public run has this trial; its page appears with its first upload")
}

pub(super) fn member_key(member: &Member) -> String {
    match member {
        Member::Family(slug) => format!("family:{slug}"),
        Member::Cpu(signature) => format!("cpu:{signature}"),
        Member::Run(id) => format!("run:{id}"),
    }
}
