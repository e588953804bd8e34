//! `/snapshots`: freezes a page, for the Cite button and for the API. The site has no cookies, so
//! another site can do nothing with this form that it could not do itself.

use std::fmt;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};
use jiff::ToSpan;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::citable::{Citable, Figures, today};
use super::compare::Selection;
use super::message::Message;
use super::{snapshot, surveyed};
use crate::cohort::{CitedRuns, Index, Subject};
use crate::db::NewSnapshot;
use crate::web::address::{Format, parse_family, parse_signature, parse_trial_id};
use crate::web::app::{App, Shared};
use crate::web::body::Received;
use crate::web::client::Client;
use crate::web::error::{OwnErrorPage, Problem};
use crate::web::parameters::Parameters;
use crate::web::{limits, tidy};

const CHANGED: &str = "The figures have changed since you loaded this page, so nothing was frozen. \
                       These are the current ones: press Cite again to freeze them.";
const NOT_CITABLE: &str =
    "only pages of cohorts and trials can be frozen: a single run stays its owner's to delete";

pub(in crate::web) struct Frozen {
    pub(in crate::web) path: String,
    pub(in crate::web) is_new: bool,
}

/// For a visitor who opens the form's address again.
pub(in crate::web) async fn explain() -> Html<String> {
    let text = "A snapshot is a copy of a page whose figures never change. To make one, open the \
                page of a CPU, a family or a comparison, and press Cite.";
    Html(Message { title: "Snapshots", text, offers_lookup: true }.to_string())
}

pub(in crate::web) async fn press(
    State(app): Shared,
    client: Client,
    request: Request,
) -> Result<Response, Problem> {
    let form = Received::read(&app, request, limits::SMALL_BODY_BYTES).await?;
    let (address, shown) = (form.form_field("path")?, form.form_field("shown")?);
    let last_upload = form.form_field("last_upload")?.parse().ok();
    let subject = admit(&app, &client, &address).await?;
    let (figures, runs) = count(&app, &subject, last_upload).await?;
    if shown.is_empty() || shown == figures.cite.fingerprint {
        return Ok(Redirect::to(&store(&app, figures, runs).await?.path).into_response());
    }
    // A run behind the figures has gone, for example.
    let (page, _) = surveyed::figures(&app, &subject).await?.into_page(&app);
    let html = app.compute(move || Citable { notice: Some(CHANGED), ..page }.html()).await;
    Ok((StatusCode::CONFLICT, Extension(OwnErrorPage), Html(html)).into_response())
}

/// Freezes the page at `address` with its figures as they are now.
pub(in crate::web) async fn freeze(
    app: &App,
    client: &Client,
    address: &str,
) -> Result<Frozen, Problem> {
    let (figures, runs) = count(app, &admit(app, client, address).await?, None).await?;
    store(app, figures, runs).await
}

pub(in crate::web) fn wrong_path(problem: impl fmt::Display) -> Problem {
    Problem::in_field(StatusCode::UNPROCESSABLE_ENTITY, "path", problem)
}

/// Finds the page at `address`, and takes one snapshot from the client's allowance.
async fn admit(app: &App, client: &Client, address: &str) -> Result<Subject, Problem> {
    let address = address.trim();
    let address = address.strip_prefix(&app.public_url.to_string()).unwrap_or(address);
    let subject = subject_at(address).map_err(|problem| wrong_path(problem.detail))?;
    client.spend(app, "snapshots").await?;
    // A snapshot is for ever, so it must not miss a run that was hidden a moment ago.
    app.catalog.refresh().await?;
    let renamed = surveyed::renamed(app, &subject).await;
    Ok(renamed.map_err(|problem| wrong_path(problem.detail))?.unwrap_or(subject))
}

/// The pages that can be cited. The address of a page's text, CSV or chart stands for that page.
fn subject_at(address: &str) -> Result<Subject, Problem> {
    let uri = parse_pasted(address).ok_or_else(Problem::no_such_address)?;
    let mut segments: Vec<_> = Format::split_suffix(uri.path()).0.split('/').skip(1).collect();
    if segments.len() > 1 {
        segments.pop_if(|last| Format::of_file(last).is_some());
    }
    let query = Parameters::of(&uri);
    let subject = match segments[..] {
        ["" | "cpus"] => Subject::Matrix,
        ["overview" | "overview.svg"] => Subject::Overview,
        ["libc"] => Subject::Libc,
        ["cpus", slug] => Subject::Cpu { signature: parse_signature(slug)?, by: query.split()? },
        ["families", slug] => Subject::Family { slug: parse_family(slug)?, by: query.split()? },
        ["families", slug, "case"] => Subject::Case { family: parse_family(slug)? },
        ["trials", id] => Subject::Trial(parse_trial_id(id)?),
        ["thresholds"] => Subject::Thresholds { family: query.family()?, glibc: query.glibc()? },
        ["compare"] => Selection::of(&query).subject()?,
        _ => return Err(Problem::not_found(NOT_CITABLE)),
    };
    if subject.runs().is_empty() { Ok(subject) } else { Err(Problem::not_found(NOT_CITABLE)) }
}

/// `None` for anything but a path of this site, which may have a query.
fn parse_pasted(address: &str) -> Option<Uri> {
    // A request line cannot hold these, but pasted text can.
    let address = address.split('#').next()?.replace(' ', "%20").replace('>', "%3E");
    let uri: Uri = if address.is_empty() { "/" } else { &address }.parse().ok()?;
    uri.authority().is_none().then(|| tidy::address(&uri).unwrap_or(uri))
}

/// With `last_upload`, this leaves out later uploads, so that a reader can cite the page that they saw.
async fn count(
    app: &App,
    subject: &Subject,
    last_upload: Option<i64>,
) -> Result<(Figures, CitedRuns), Problem> {
    // A snapshot bears today's date, so it may lag only by yesterday's uploads and today's.
    let stale_before = today().saturating_sub(1.day());
    let plan = move |index: &Index| {
        let (earlier, runs) =
            index.as_cited(|run| subject.covers(index, run), last_upload, stale_before);
        (subject.plan(&earlier), earlier.last_upload(), runs)
    };
    let (plan, last_upload, runs) = app.catalog.read(plan).await;
    Ok((surveyed::finish(app, plan, last_upload).await?, runs))
}

async fn store(app: &App, figures: Figures, runs: CitedRuns) -> Result<Frozen, Problem> {
    let fingerprint = figures.cite.fingerprint.clone();
    let (page, sheet) = figures.into_page(app);
    let finish = move || {
        let (path, taken_on) = (page.location.to_string(), page.date.to_string());
        let id = id_of(&path, &fingerprint, &runs.ids);
        let files = snapshot::files(&id, page, sheet, &runs.ids).pack();
        NewSnapshot { id, path, taken_on, files, run_numbers: runs.numbers }
    };
    let new = app.compute(finish).await;
    let is_new = app.db.store_snapshot(&new).await?;
    if app.db.snapshot_files(&new.id).await?.is_err() {
        let detail = "the operator has hidden the snapshot of exactly these figures";
        return Err(Problem::new(StatusCode::CONFLICT, detail));
    }
    Ok(Frozen { path: snapshot::location(&new.id).to_string(), is_new })
}

/// The same page from the same runs always gets the same id.
fn id_of(path: &str, fingerprint: &str, runs: &[Uuid]) -> String {
    let mut hash = Sha256::new().chain_update(format!("{path}\n{fingerprint}\n"));
    runs.iter().for_each(|run| hash.update(run));
    hex::encode(&hash.finalize()[..10])
}

#[cfg(test)]
mod tests {
    use super::subject_at;
    use crate::web::address::Location;

    #[test]
    fn junk_spelling_and_formats_do_not_make_another_page() {
        for (address, canonical) in [
            ("", "/cpus"),
            ("/cpus/AMD-19-1-1/?utm=1&page=01&by=libc&x", "/cpus/amd-19-01-1?by=libc"),
            ("/families/zen-3.txt?page=7&by=&junk=1", "/families/zen-3"),
            ("/cpus/amd-19-01-1/sweep.svg?page=9", "/cpus/amd-19-01-1"),
            ("/families/zen-3?by=microcode).", "/families/zen-3?by=microcode"),
            ("/families/zen-3/case.txt#top", "/families/zen-3/case"),
            ("/overview.svg", "/overview"),
            ("/libc.csv>", "/libc"),
            (
                "/compare?cohort=family%3Azen-3&cohort=&cohort=family:zen-3&cohort=cpu:amd-19-61-2",
                "/compare?cohort=family:zen-3&cohort=cpu:amd-19-61-2",
            ),
        ] {
            let Ok(subject) = subject_at(address) else { panic!("{address}") };
            assert_eq!(Location::of(&subject).to_string(), canonical);
        }
    }
}
