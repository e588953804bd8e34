//! The form that chooses what to compare.

use std::collections::BTreeSet;

use askama::Template;
use axum::Extension;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use offsetbench_report::Text;
use offsetbench_report::cpu::{Signature, is_zen_family, known_models};

use super::message::sentence;
use crate::cohort::{Index, Member, Run, Subject};
use crate::document::family_title;
use crate::web::address::{RefusedComparison, View, member_key};
use crate::web::app::App;
use crate::web::error::{OwnErrorPage, Problem, quoted};
use crate::web::limits;
use crate::web::rendered::{HTML, Rendered};

const RECENT_RUNS: usize = 10;
/// Pages show this many characters of a run's id.
const SHORT_ID: usize = 8;

pub(super) struct Choices {
    pub(super) groups: [ChoiceGroup; 3],
    /// One value for each list, or an empty one.
    pub(super) chosen: Vec<String>,
    /// What was in the box for any run's address.
    pub(super) typed: String,
}

pub(super) struct ChoiceGroup {
    pub(super) heading: &'static str,
    pub(super) options: Vec<Choice>,
}

pub(super) struct Choice {
    pub(super) value: String,
    pub(super) label: String,
}

impl Choices {
    /// Whatever was chosen is on offer, even if no shared list would show it.
    pub(super) fn new(index: &Index, chosen: &[Member]) -> Self {
        let mut steppings = index.ranked_steppings();
        let known = known_models().iter().map(|model| model.first().family_slug());
        let mut families: BTreeSet<_> = known.filter(|slug| is_zen_family(slug)).collect();
        families.extend(steppings.iter().map(|stepping| stepping.family_slug()));
        let mut runs = index.latest_runs(RECENT_RUNS);
        let mut typed = String::new();
        for member in chosen {
            match member {
                Member::Family(slug) => families.extend([slug.clone()]),
                Member::Cpu(signature) if !steppings.contains(signature) => {
                    steppings.push(*signature)
                }
                Member::Run(id) if runs.iter().all(|run| run.id != *id) => match index.find(*id) {
                    Some(run) => runs.push(run),
                    None => typed = id.to_string(),
                },
                Member::Cpu(_) | Member::Run(_) => {}
            }
        }
        let groups = [
            ChoiceGroup {
                heading: "Families",
                options: families.into_iter().map(family).collect(),
            },
            ChoiceGroup {
                heading: "Steppings",
                options: steppings.into_iter().map(stepping).collect(),
            },
            ChoiceGroup { heading: "Runs", options: runs.into_iter().map(run).collect() },
        ];
        let mut chosen: Vec<_> = chosen.iter().map(member_key).collect();
        chosen.resize(chosen.len().max(*limits::COMPARED.end()), String::new());
        Self { groups, chosen, typed }
    }
}

fn family(slug: String) -> Choice {
    Choice { label: family_title(&slug), value: member_key(&Member::Family(slug)) }
}

fn stepping(signature: Signature) -> Choice {
    let label = format!("{} ({signature})", signature.title());
    Choice { label, value: member_key(&Member::Cpu(signature)) }
}

fn run(run: &Run) -> Choice {
    let label =
        format!("{:.SHORT_ID$}, {}, {}", run.id.to_string(), run.signature, run.measured_on);
    Choice { label, value: member_key(&Member::Run(run.id)) }
}

#[derive(Template)]
#[template(path = "compare.html")]
struct CompareForm {
    choices: Choices,
    error: Option<String>,
}

pub(super) async fn render_form(app: &App, first: Option<Member>) -> Rendered {
    let render = move |index: &Index| {
        let form = CompareForm { choices: Choices::new(index, first.as_slice()), error: None };
        Rendered::new(HTML, form.to_string())
    };
    app.catalog.read(render).await
}

/// The form again, with the cause and with all that was chosen. But where all that was typed is the
/// short id of a run, the comparison with that run.
pub(super) async fn refuse(app: &App, refusal: RefusedComparison) -> Result<Response, Problem> {
    let RefusedComparison { mut chosen, mut typed, problem } = refusal;
    let (status, count) =
        (StatusCode::from_u16(problem.status).map_err(Problem::internal)?, chosen.len());
    // The form has one more field than a comparison has places.
    chosen.truncate(limits::COMPARED.end() + 1);
    typed.truncate(limits::COMPARED.end() + 1);
    app.catalog.sync().await?;
    let answer = move |index: &Index| {
        let runs: Option<Vec<_>> = typed.iter().map(|text| run_by_short_id(index, text)).collect();
        if let Some(runs) = runs.filter(|runs| !runs.is_empty()) {
            chosen.extend(runs);
            let address = View::from(Subject::Compare(chosen)).location().to_string();
            return Redirect::to(&address).into_response();
        }
        let mut choices = Choices::new(index, &chosen);
        let (fewest, most) = limits::COMPARED.into_inner();
        let error = match typed.iter().find(|text| run_by_short_id(index, text).is_none()) {
            Some(text) => {
                choices.typed = Text::lossy(text).into();
                if text.starts_with("family:") || text.starts_with("cpu:") {
                    sentence(&problem.detail)
                } else {
                    format!(
                        "No run goes by {}. Paste the address of its page, or its id.",
                        quoted(text)
                    )
                }
            }
            None if limits::COMPARED.contains(&count) => sentence(&problem.detail),
            None => format!("Choose {fewest} to {most} different ones; you chose {count}."),
        };
        let page = CompareForm { choices, error: Some(error) }.to_string();
        (status, Extension(OwnErrorPage), Html(page)).into_response()
    };
    Ok(app.catalog.read(answer).await)
}

/// From "1a2b3c4d", "Run 1a2b3c4d" or "run:1a2b3c4d".
fn run_by_short_id(index: &Index, text: &str) -> Option<Member> {
    let digits = text.rsplit([' ', ':']).next().filter(|digits| digits.len() == SHORT_ID)?;
    index.only_id_that_starts(u32::from_str_radix(digits, 16).ok()?).map(Member::Run)
}
