//! `/runs/{id}`, in every format.

use std::io::Cursor;

use askama::Template;
use axum::http::StatusCode;
use axum::response::Response;
use futures_util::FutureExt;
use offsetbench_report::analysis::Analysis;
use offsetbench_report::cpu::{Cpu, Signature};
use offsetbench_report::{Report, Summary, render};
use uuid::Uuid;

use super::citable::Citable;
use super::links::{Link, trail_to_family};
use crate::cohort::Member;
use crate::db::LinkedRun;
use crate::document::{Document, OtherRun, RunContext, write_run_csv};
use crate::packing::unpack_report;
use crate::web::address::{Format, Location, parse_run_id};
use crate::web::app::App;
use crate::web::error::Problem;
use crate::web::limits::RUN_CSV_BYTES;
use crate::web::rendered::{HTML, JSON, Rendered};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "run.html")]
struct RunPage {
    page: Citable,
    id: Uuid,
    /// Nobody was given a token for an imported run.
    can_be_deleted: bool,
}

pub(in crate::web) async fn page(visit: Visit) -> Result<Response, Problem> {
    let id = parse_run_id(&visit.id)?;
    visit.answer(&location(id), render(&visit.app, id, &visit.format).boxed()).await
}

fn location(id: Uuid) -> Location {
    Location::new(format!("/runs/{id}"))
}

async fn render(app: &App, id: Uuid, format: &Format) -> Result<Rendered, Problem> {
    let run = app.db.run(id).await?.map_err(|why| Problem::absent("run", why))?;
    let summary: Summary = serde_json::from_str(&run.summary).map_err(Problem::internal)?;
    let signature = Signature::from_slug(&summary.cpu.slug)
        .ok_or_else(|| Problem::internal("a stored slug is unreadable"))?;
    let stepping = app.catalog.read(move |index| index.stepping_counts(signature)).await;
    let history = app.db.history(id).await?;
    let (site, location) = (app.public_url.clone(), location(id));

    let render = move || {
        let json = unpack_report(&run.report).map_err(Problem::internal)?;
        let report = Report::from_json(&json).map_err(Problem::internal)?;
        let analysis = Analysis::of(&report);
        let mut actions = vec![
            Link::compare(&Member::Run(id)),
            Link::new("Report", format!("/api/v1/runs/{id}/report")),
        ];
        if let Some(benchtest) = render::benchtest_json(&analysis) {
            if *format == Format::Benchtest {
                return Ok(Rendered::new(JSON, benchtest));
            }
            actions.push(Link::new("Benchtest", location.in_format(&Format::Benchtest)));
        }
        let context = RunContext {
            exclusion: run.exclusion.as_deref(),
            source: run.source.as_deref(),
            stepping: &stepping,
            earlier: history.earlier.into_iter().map(other_run).collect(),
            later: history.later.into_iter().map(other_run).collect(),
        };
        let document = Document::of_run(&analysis, &context);
        let mut csv = String::new();
        if matches!(format, Format::Csv) {
            csv = run_csv(&analysis, &document, &format!("{site}{location}"), &context)?;
        }
        let page = Citable {
            trail: trail(&analysis.cpu),
            actions,
            ..Citable::new(site, location, document)
        };
        if *format != Format::Html {
            return page.download(format, || csv);
        }
        Ok(Rendered::new(
            HTML,
            RunPage { page, id, can_be_deleted: run.source.is_none() }.to_string(),
        ))
    };
    app.compute(render).await
}

fn other_run(run: LinkedRun) -> OtherRun {
    OtherRun { measured_on: run.measured_on, summary: run.summary }
}

fn run_csv(
    analysis: &Analysis<'_>,
    document: &Document,
    address: &str,
    context: &RunContext<'_>,
) -> Result<String, Problem> {
    let mut about = vec![
        ("title", format!("offsetbench: {}. {}", document.title, document.subtitle)),
        ("date", analysis.report.measured_on.to_string()),
        ("address", address.to_owned()),
    ];
    about.extend(context.exclusion.map(|why| ("not_counted_because", why.to_owned())));
    about.extend(context.source.map(|source| ("imported_from", source.to_owned())));

    // A write past the end of the buffer fails. Pages that are never written cost no memory.
    let mut buffer = Cursor::new(vec![0; RUN_CSV_BYTES].into_boxed_slice());
    if write_run_csv(analysis, &about, &mut buffer).is_err() {
        let detail = format!(
            "this run's CSV is larger than the limit of {} MiB; download its report, and run \
             `offsetbench show FILE --format csv`",
            RUN_CSV_BYTES >> 20
        );
        return Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, detail));
    }
    let written = &buffer.get_ref()[..buffer.position() as usize];
    Ok(String::from_utf8_lossy(written).into_owned())
}

fn trail(cpu: &Cpu) -> Vec<Link> {
    if cpu.masked {
        return Vec::new();
    }
    let mut trail = trail_to_family(cpu.signature);
    trail.push(Link::new(cpu.signature.title(), format!("/cpus/{}", cpu.signature)));
    trail
}
