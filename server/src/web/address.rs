//! From a live page's address to what it shows, and back. Going back drops whatever does not
//! matter, so one view has one cache key and one snapshot.

use std::borrow::Cow;

use offsetbench_report::cpu::{Signature, family_name};
use uuid::Uuid;

use super::error::{Problem, quoted};
use super::limits;
use crate::cohort::{Member, Split, Subject};

#[derive(Clone)]
pub(super) enum View {
    Home,
    /// The form alone, perhaps with its first choice made.
    ChooseCohorts(Option<Member>),
    /// `page` is of a stepping's runs.
    Cohorts {
        subject: Subject,
        page: usize,
    },
    Run(Uuid),
    Snapshot(String),
}

#[derive(Clone, PartialEq)]
pub(super) enum Format {
    Html,
    Text,
    Csv,
    Chart(String),
    Benchtest,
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
            Format::Chart(name) => format!("/{name}.svg"),
            Format::Benchtest => "/benchtest.json".into(),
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

pub(super) struct Query<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Query<'a> {
    pub(super) fn parse(query: Option<&'a str>) -> Self {
        Self(form_urlencoded::parse(query.unwrap_or_default().as_bytes()).collect())
    }

    /// Forms send their empty fields too.
    pub(super) fn values(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |it| it.0 == name)
            .map(|it| it.1.trim())
            .filter(|it| !it.is_empty())
    }

    pub(super) fn number(
        &self,
        name: &'static str,
        default: usize,
        most: usize,
    ) -> Result<usize, Problem> {
        let Some(text) = self.values(name).last() else { return Ok(default) };
        let number = text.parse().ok().filter(|number| (1..=most).contains(number));
        number.ok_or_else(|| {
            Problem::bad_parameter(name, format!("must be a number from 1 to {most}"))
        })
    }

    pub(super) fn page(&self) -> Result<usize, Problem> {
        self.number("page", 1, 1_000_000)
    }

    fn split(&self) -> Result<Option<Split>, Problem> {
        let Some(key) = self.values("by").last() else { return Ok(None) };
        let split = Split::ALL.into_iter().find(|split| split.key() == key);
        split.map(Some).ok_or_else(|| {
            Problem::bad_parameter(
                "by",
                format!("must be one of {}", Split::ALL.map(Split::key).join(", ")),
            )
        })
    }
}

impl View {
    pub(super) fn parse(path: &str, query: Option<&str>) -> Result<(Self, Format), Problem> {
        // A link in a mail often takes its sentence's punctuation along.
        let punctuation = ['/', '.', ',', ')', '>'];
        let (path, format) = split_format(path.trim_end_matches(punctuation));
        let query = Query::parse(query.map(|it| it.trim_end_matches(punctuation)));
        let cohorts = |subject| Self::Cohorts { subject, page: 1 };
        let view = match *path.split('/').collect::<Vec<_>>() {
            [""] if format == Format::Html => Self::Home,
            ["", "cpus"] => cohorts(Subject::Matrix),
            ["", "libc"] => cohorts(Subject::Libc),
            ["", "families", slug] => {
                cohorts(Subject::Family { slug: parse_family(slug)?, by: query.split()? })
            }
            ["", "cpus", slug] => {
                let subject =
                    Subject::Cpu { signature: parse_signature(slug)?, by: query.split()? };
                let page = query.page()?;
                Self::Cohorts { subject, page: if format == Format::Html { page } else { 1 } }
            }
            ["", "compare"]
                if format == Format::Html && query.values("cohort").next().is_none() =>
            {
                Self::ChooseCohorts(query.values("first").next().map(parse_member).transpose()?)
            }
            ["", "compare"] => cohorts(Subject::Compare(parse_members(&query)?)),
            ["", "runs", id] => Self::Run(parse_run_id(id)?),
            ["", "snapshots", id] => Self::Snapshot(id.to_ascii_lowercase()),
            _ => return Err(Problem::not_found("there is nothing at this address")),
        };
        Ok((view, format))
    }

    pub(super) fn location(&self) -> Location {
        let by =
            |by: &Option<Split>| by.iter().map(|split| format!("by={}", split.key())).collect();
        let member = |name, member| format!("{name}={}", member_key(member));
        let (path, mut query): (String, Vec<String>) = match self {
            Self::Home => ("/".into(), vec![]),
            Self::ChooseCohorts(first) => {
                ("/compare".into(), first.iter().map(|it| member("first", it)).collect())
            }
            Self::Run(id) => (format!("/runs/{id}"), vec![]),
            Self::Snapshot(id) => (format!("/snapshots/{id}"), vec![]),
            Self::Cohorts { subject, .. } => match subject {
                Subject::Matrix => ("/cpus".into(), vec![]),
                Subject::Libc => ("/libc".into(), vec![]),
                Subject::Family { slug, by: split } => (format!("/families/{slug}"), by(split)),
                Subject::Cpu { signature, by: split } => (format!("/cpus/{signature}"), by(split)),
                Subject::Compare(members) => {
                    ("/compare".into(), members.iter().map(|it| member("cohort", it)).collect())
                }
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

fn split_format(path: &str) -> (&str, Format) {
    let chart = path.strip_suffix(".svg").and_then(|it| it.rsplit_once('/'));
    let suffixes =
        [(".txt", Format::Text), (".csv", Format::Csv), ("/benchtest.json", Format::Benchtest)];
    let suffixed = suffixes
        .into_iter()
        .find_map(|(suffix, format)| Some((path.strip_suffix(suffix)?, format)));
    chart
        .map(|(page, name)| (page, Format::Chart(name.into())))
        .or(suffixed)
        .unwrap_or((path, Format::Html))
}

pub(super) fn parse_signature(slug: &str) -> Result<Signature, Problem> {
    Signature::from_slug(slug).ok_or_else(|| {
        Problem::not_found(format!("{} is not a stepping: that is vendor, family, model and stepping in hex, such as amd-19-21-0", quoted(slug)))
    })
}

fn parse_family(slug: &str) -> Result<String, Problem> {
    let slug = slug.to_ascii_lowercase();
    match family_name(&slug) {
        Some(_) => Ok(slug),
        None => Err(Problem::not_found(format!(
            "no family is called {}; Zen 3, for one, is zen-3",
            quoted(&slug)
        ))),
    }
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

fn parse_member(text: &str) -> Result<Member, Problem> {
    // The form also takes a run's id or address as it was copied.
    let bare_run = text.rsplit('/').next().and_then(|id| id.parse().ok());
    match (text.split_once(':'), bare_run) {
        (Some(("family", slug)), _) => parse_family(slug).map(Member::Family),
        (Some(("cpu", slug)), _) => parse_signature(slug).map(Member::Cpu),
        (Some(("run", id)), _) => parse_run_id(id).map(Member::Run),
        (_, Some(id)) => Ok(Member::Run(id)),
        _ => Err(Problem::bad_parameter(
            "cohort",
            format!("{} is not family:SLUG, cpu:SLUG or run:ID", quoted(text)),
        )),
    }
}

fn parse_members(query: &Query<'_>) -> Result<Vec<Member>, Problem> {
    let mut members = Vec::new();
    for member in query.values("cohort").map(parse_member) {
        let member = member?;
        if !members.contains(&member) {
            members.push(member);
        }
    }
    if !limits::COMPARED.contains(&members.len()) {
        let (fewest, most) = limits::COMPARED.into_inner();
        return Err(Problem::bad_parameter(
            "cohort",
            format!("choose {fewest} to {most} different ones, not {}", members.len()),
        ));
    }
    Ok(members)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(address: &str) -> String {
        let (path, query) =
            address.split_once('?').map_or((address, None), |it| (it.0, Some(it.1)));
        View::parse(path, query).map_or_else(
            |it| it.status.to_string(),
            |(view, format)| view.location().in_format(&format),
        )
    }

    #[test]
    fn junk_and_spelling_do_not_make_another_cache_key() {
        assert_eq!(
            canonical("/cpus/AMD-19-1-1/?utm=1&page=01&by=libc&x"),
            "/cpus/amd-19-01-1?by=libc"
        );
        assert_eq!(canonical("/families/zen-3.txt?page=7&by=&junk=1"), "/families/zen-3.txt");
        assert_eq!(canonical("/cpus/amd-19-01-1/sweep.svg?page=9"), "/cpus/amd-19-01-1/sweep.svg");
        assert_eq!(canonical("/families/zen-3?by=microcode)."), "/families/zen-3?by=microcode");
        assert_eq!(
            canonical(
                "/compare?cohort=family%3Azen-3&cohort=&cohort=family:zen-3&cohort=cpu:amd-19-61-2"
            ),
            "/compare?cohort=family:zen-3&cohort=cpu:amd-19-61-2"
        );
    }
}
