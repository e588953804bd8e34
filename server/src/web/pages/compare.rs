//! `/compare`: families, steppings and runs side by side, and the form that chooses them.

use askama::Template;
use axum::Extension;
use axum::response::{Html, IntoResponse, Redirect, Response};
use offsetbench_report::Text;
use uuid::Uuid;
use uuid::fmt::Hyphenated;

use super::choices::{Choices, SHORT_ID};
use super::citable::Citable;
use super::message::sentence;
use super::surveyed;
use crate::cohort::{Index, Member, Subject};
use crate::web::address::{
    Format, Location, member_key, parse_family, parse_run_id, parse_signature,
};
use crate::web::app::App;
use crate::web::error::{OwnErrorPage, Problem, quoted};
use crate::web::limits;
use crate::web::parameters::Parameters;
use crate::web::rendered::{HTML, Rendered};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "comparison.html")]
struct ComparisonPage {
    page: Citable,
    choices: Choices,
}

#[derive(Template)]
#[template(path = "compare.html")]
struct CompareForm {
    choices: Choices,
    error: Option<String>,
}

/// What the `cohort` parameters name.
#[derive(Default)]
pub(super) struct Selection {
    members: Vec<Member>,
    /// Each text that was not understood, with the reason.
    unknown: Vec<(String, Problem)>,
}

pub(in crate::web) async fn page(visit: Visit) -> Result<Response, Problem> {
    let is_html = visit.format == Format::Html;
    if is_html && visit.parameters.names().all(|name| name != "cohort") {
        return empty_form(&visit).await;
    }
    let selection = Selection::of(&visit.parameters);
    match comparison(&visit, &selection).await {
        Err(problem) if is_html && problem.status.is_client_error() => {
            refuse(&visit.app, selection, problem).await
        }
        outcome => outcome,
    }
}

async fn comparison(visit: &Visit, selection: &Selection) -> Result<Response, Problem> {
    let (subject, members) = (selection.subject()?, selection.members.clone());
    let has_single_runs = !subject.runs().is_empty();
    surveyed::answer(visit, subject, move |mut page, index| {
        if has_single_runs {
            page.cite = None;
        }
        Ok(ComparisonPage { page, choices: Choices::new(index, &members) }.to_string())
    })
    .await
}

/// The form alone, perhaps with its first choice made.
async fn empty_form(visit: &Visit) -> Result<Response, Problem> {
    let first = visit.parameters.values("first").next().map(parse_member).transpose()?;
    let location = Location::new("/compare").with("first", first.iter().map(member_key));
    let render = move |index: &Index| {
        let form = CompareForm { choices: Choices::new(index, first.as_slice()), error: None };
        Ok(Rendered::new(HTML, form.to_string()))
    };
    visit.of_index(&location.to_string(), render).await
}

/// Shows the form again, with the cause and with all that was chosen. But if all that was not
/// understood are the short ids of runs, it leads on to the comparison with those runs.
async fn refuse(app: &App, selection: Selection, problem: Problem) -> Result<Response, Problem> {
    let Selection { mut members, mut unknown } = selection;
    let (count, (fewest, most)) = (members.len(), limits::COMPARED.into_inner());
    // The form has one more field than a comparison has places.
    members.truncate(most + 1);
    unknown.truncate(most + 1);
    app.catalog.sync().await?;
    let answer = move |index: &Index| {
        let had_unknown = !unknown.is_empty();
        unknown.retain(|(text, _)| {
            let run = run_by_short_id(index, text);
            members.extend(run.map(Member::Run));
            run.is_none()
        });
        let error = match unknown.first() {
            None if had_unknown => {
                let address = Location::of(&Subject::Compare(members)).to_string();
                return Redirect::to(&address).into_response();
            }
            None if limits::COMPARED.contains(&count) => sentence(&problem.detail),
            None => format!("Choose {fewest} to {most} different ones; you chose {count}."),
            Some((text, why)) if text.starts_with("family:") || text.starts_with("cpu:") => {
                sentence(&why.detail)
            }
            Some((text, _)) => {
                format!(
                    "No run goes by {}. Paste the address of its page, or its id.",
                    quoted(text)
                )
            }
        };
        let mut choices = Choices::new(index, &members);
        choices.typed.extend(unknown.iter().map(|(text, _)| Text::lossy(text).into()));
        let page = CompareForm { choices, error: Some(error) }.to_string();
        (problem.status, Extension(OwnErrorPage), Html(page)).into_response()
    };
    Ok(app.catalog.read(answer).await)
}

impl Selection {
    pub(super) fn of(parameters: &Parameters) -> Self {
        let mut selection = Self::default();
        for text in parameters.values("cohort").flat_map(entries) {
            match parse_member(&text) {
                Ok(member) if selection.members.contains(&member) => {}
                Ok(member) => selection.members.push(member),
                Err(problem) => selection.unknown.push((text, problem)),
            }
        }
        selection
    }

    pub(super) fn subject(&self) -> Result<Subject, Problem> {
        if let Some((_, problem)) = self.unknown.first() {
            return Err(problem.clone());
        }
        let (count, (fewest, most)) = (self.members.len(), limits::COMPARED.into_inner());
        if !limits::COMPARED.contains(&count) {
            let rule = format!("choose {fewest} to {most} different ones, not {count}");
            return Err(Problem::bad_parameter("cohort", rule));
        }
        Ok(Subject::Compare(self.members.clone()))
    }
}

/// Splits one field into the cohorts that it names. People paste several runs into it, by address or
/// by id, with whatever stood around them. A field that names none stays whole.
fn entries(field: &str) -> Vec<String> {
    let starts_an_id = |part: &str| {
        part.get(..SHORT_ID).is_some_and(|start| start.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    let mut entries = Vec::new();
    for word in field.split(|c: char| c.is_whitespace() || c == ',' || c == ';') {
        let ids = word.as_bytes().windows(Hyphenated::LENGTH).flat_map(Uuid::try_parse_ascii);
        let ids: Vec<_> = ids.map(|id| format!("run:{id}")).collect();
        if !ids.is_empty() {
            entries.extend(ids);
        } else if word.starts_with("family:") || word.starts_with("cpu:") {
            entries.push(word.into());
        } else {
            let parts = word.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
            entries.extend(parts.filter(|part| starts_an_id(part)).map(String::from));
        }
    }
    if entries.is_empty() { vec![field.into()] } else { entries }
}

fn parse_member(text: &str) -> Result<Member, Problem> {
    match text.split_once(':') {
        Some(("family", slug)) => parse_family(slug).map(Member::Family),
        Some(("cpu", slug)) => parse_signature(slug).map(Member::Cpu),
        Some(("run", id)) => parse_run_id(id).map(Member::Run),
        _ => text.parse().map(Member::Run).map_err(|_| {
            let rule = format!("{} is not family:SLUG, cpu:SLUG or run:ID", quoted(text));
            Problem::bad_parameter("cohort", rule)
        }),
    }
}

fn run_by_short_id(index: &Index, text: &str) -> Option<Uuid> {
    let start = u32::from_str_radix(text, 16).ok().filter(|_| text.len() == SHORT_ID)?;
    index.only_id_that_starts(start)
}

#[cfg(test)]
mod tests {
    use super::entries;

    #[test]
    fn a_field_gives_every_run_that_was_pasted_into_it() {
        let [one, other] = [1, 2].map(|n| format!("1a2b3c4d-0000-4000-8000-00000000000{n}"));
        for field in [
            format!("{one} {other}"),
            format!("run:{one},run:{other}"),
            format!("See <https://example.org/runs/{one}> and /runs/{other}.txt."),
            format!("https://example.org/runs/{one}https://example.org/runs/{other}"),
        ] {
            assert_eq!(entries(&field), [format!("run:{one}"), format!("run:{other}")], "{field}");
        }
        assert_eq!(entries("Run 1a2b3c4d; run:5E6F7A8B."), ["1a2b3c4d", "5E6F7A8B"]);
        // An id that was cut short must be refused, not passed over.
        assert_eq!(entries(&format!("{one} /runs/{}", &other[..20]))[1], other[..20]);
        assert_eq!(entries("my laptop"), ["my laptop"]);
    }
}
