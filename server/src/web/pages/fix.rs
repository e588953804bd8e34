//! `/fix`: what to do about each slow path, as one line of tunables. Every figure is from a run.

use std::sync::LazyLock;

use askama::Template;
use axum::response::Response;
use futures_util::FutureExt;
use offsetbench_report::analysis::{Analysis, CureSetting, Tunable, WINNING_MARGIN};
use offsetbench_report::render::{Cell, Form, Table};
use offsetbench_report::{Report, Topic};

use super::choices::SHORT_ID;
use super::surveyed::with_curves;
use crate::cohort::Subject;
use crate::document::{BuildLists, offset_table};
use crate::import::REFERENCE_RUNS;
use crate::web::app::App;
use crate::web::error::Problem;
use crate::web::rendered::{HTML, Rendered};
use crate::web::visit::Visit;

const NO_TUNABLE: &str = "none";

#[derive(Template)]
#[template(path = "fix.html")]
struct Fix {
    /// What the reader chose for `memcpy`. A run's page links here with the one that it saw work.
    tunable: Option<Tunable>,
    /// Whether the reader also chose to take large blocks from the heap.
    uses_heap: bool,
    builds: BuildLists,
    /// How slow `read()` is where allocators put a buffer.
    offsets: Table,
}

impl Fix {
    /// Each radio button's value, its label, and whether it is the chosen one.
    fn choices(&self) -> Vec<(&'static str, &'static str, bool)> {
        let mut choices = vec![
            (Some(Tunable::REP_MOVSB_OFF), "is slow, with glibc 2.32 or later"),
            (Some(Tunable::ERMS_OFF), "is slow, with glibc 2.26 to 2.31"),
            (
                Some(Tunable::BOTH_OFF),
                "is slow for very large copies (this covers smaller ones too)",
            ),
            (None, "is fine"),
        ];
        if choices.iter().all(|(tunable, _)| *tunable != self.tunable) {
            choices.insert(0, (self.tunable, "is slow, and my run saw this setting work"));
        }
        let button = |(tunable, label): (Option<Tunable>, _)| {
            (tunable.map_or(NO_TUNABLE, Tunable::key), label, tunable == self.tunable)
        };
        choices.into_iter().map(button).collect()
    }

    fn chosen(&self) -> Vec<CureSetting> {
        let for_memcpy = self.tunable.map(CureSetting::Tunable);
        for_memcpy.into_iter().chain(self.uses_heap.then_some(CureSetting::NoMmap)).collect()
    }
}

/// Each way to apply settings, with the sentence that goes above it. The shell's comes first.
fn forms(settings: &[CureSetting]) -> Vec<(&'static str, String)> {
    Form::ALL.iter().filter_map(|form| Some((form.label(), form.of(settings)?))).collect()
}

/// What the tunables gained and cost in the project's own runs.
fn measured_costs() -> &'static Table {
    static COSTS: LazyLock<Table> = LazyLock::new(|| {
        let reports = REFERENCE_RUNS.iter().filter_map(|json| Report::from_json(json).ok());
        let rows = reports.flat_map(|report| cost_rows(&Analysis::of(&report)));
        Table::new(&["CPU", "copies", "in the window", "outside it, at worst"], rows)
    });
    &COSTS
}

fn cost_rows(analysis: &Analysis<'_>) -> Vec<Vec<Cell>> {
    let Some(cure) = analysis.cure else { return Vec::new() };
    let family = analysis.cpu.names().microarchitecture.unwrap_or_default();
    let kinds =
        [("ordinary", cure.small, cure.small_cost), ("very large", cure.large, cure.large_cost)];
    let mut rows = Vec::new();
    for (kind, trial, cost) in kinds {
        let Some((trial, cost)) = trial.zip(cost) else { continue };
        let gain = trial.inside_after.over(trial.inside_before);
        let noise = if cost.factor > WINNING_MARGIN { "" } else { ", which may be noise" };
        let cells = [
            format!(
                "{family}, {}, run {:.SHORT_ID$}",
                analysis.cpu.platform,
                analysis.report.id.to_string()
            ),
            kind.to_owned(),
            format!("{gain:.1}x faster at {}", trial.size),
            format!("{:.2}x as long{noise}", cost.factor),
        ];
        rows.push(cells.map(Cell::text).into());
    }
    rows
}

pub(in crate::web) async fn page(visit: Visit) -> Result<Response, Problem> {
    let tunable = match visit.parameters.values("cure").last() {
        Some(NO_TUNABLE) => None,
        key => Some(key.and_then(Tunable::from_key).unwrap_or(Tunable::REP_MOVSB_OFF)),
    };
    let uses_heap = visit.parameters.values("heap").next().is_some();
    let key = format!("/fix {} {uses_heap}", tunable.map_or(NO_TUNABLE, Tunable::key));
    visit.cached(&key, render(&visit.app, tunable, uses_heap).boxed()).await
}

async fn render(app: &App, tunable: Option<Tunable>, uses_heap: bool) -> Result<Rendered, Problem> {
    let read = |index: &_| {
        (BuildLists::of(index), Subject::Overview.plan_with_strips(index, Topic::Kernel))
    };
    let (builds, plan) = app.catalog.read(read).await;
    with_curves(app, plan, |survey| {
        let reads = survey.curves.sweeps.first();
        let offsets = reads.map(|(_, drawn)| offset_table(drawn, survey)).unwrap_or_default();
        Rendered::new(HTML, Fix { tunable, uses_heap, builds, offsets }.to_string())
    })
    .await
}
