//! The routes of the live pages. Each handler here only says which [`View`] is wanted, so that
//! the same routes serve a visitor and resolve an address that someone asks to freeze.

use std::sync::LazyLock;

use axum::body::Body;
use axum::extract::{FromRequestParts, Path, Request};
use axum::http::Uri;
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::{MethodRouter, get};
use axum::{Extension, Router};
use offsetbench_report::glibc::Release;
use offsetbench_report::render::join;
use serde::Deserialize;
use tower::ServiceExt;

use super::address::{
    Format, OVERVIEW, RefusedComparison, View, parse_family, parse_member, parse_run_id,
    parse_signature,
};
use super::error::Problem;
use super::parameters::Parameters;
use super::{limits, tidy};
use crate::cohort::{Member, Split, Subject};

/// What an address asks for. It travels in the response's extensions, to whoever draws it.
#[derive(Clone)]
pub(super) struct Wanted {
    pub(super) view: View,
    pub(super) format: Format,
}

type Routed = Result<Extension<Wanted>, Problem>;

pub(super) fn routes() -> Router {
    Router::new()
        .route("/", get(async || wanted(View::Home, Format::Html)))
        .merge(with_suffixes(OVERVIEW, get(overview)))
        .route(
            "/overview.svg",
            get(async || wanted(Subject::Overview, Format::Chart("overview".into()))),
        )
        .merge(with_suffixes("/cpus", get(matrix)))
        .merge(with_suffixes_and_files("/libc", get(libc)))
        .merge(with_suffixes_and_files("/thresholds", get(thresholds)))
        .merge(with_suffixes_and_files("/compare", get(compare)))
        .merge(with_files("/families/{id}", get(family)))
        .merge(with_suffixes_and_files("/families/{id}/case", get(case)))
        .merge(with_files("/cpus/{id}", get(stepping)))
        .merge(with_files("/runs/{id}", get(run)))
        .merge(with_files("/snapshots/{id}", get(snapshot)))
}

/// The view at a path of this site, which may have a query.
pub(super) async fn resolve(address: &str) -> Result<Wanted, Problem> {
    static ROUTES: LazyLock<Router> = LazyLock::new(routes);
    // A request line cannot hold these, but pasted text can.
    let address = address.replace(' ', "%20").replace('>', "%3E");
    let uri = if address.is_empty() { "/" } else { &address }.parse::<Uri>();
    let uri = uri.ok().filter(|uri| uri.authority().is_none());
    let mut request = Request::new(Body::empty());
    *request.uri_mut() = uri.ok_or_else(Problem::no_such_address)?;

    let Ok(mut response): Result<Response, _> =
        ROUTES.clone().oneshot(tidy::request(request)).await;
    let found = response.extensions_mut();
    found.remove().ok_or_else(|| found.remove().unwrap_or_else(Problem::no_such_address))
}

fn with_suffixes(path: &str, handler: MethodRouter) -> Router {
    Router::new()
        .route(&format!("{path}.txt"), handler.clone())
        .route(&format!("{path}.csv"), handler.clone())
        .route(path, handler)
}

/// A page and the files below it, such as its charts.
fn with_files(path: &str, handler: MethodRouter) -> Router {
    Router::new().route(&format!("{path}/{{file}}"), handler.clone()).route(path, handler)
}

fn with_suffixes_and_files(path: &str, handler: MethodRouter) -> Router {
    with_suffixes(path, handler.clone()).route(&format!("{path}/{{file}}"), handler)
}

/// The end of a page's path. axum has no `{id}.txt` routes, so the suffix is split off here.
struct Ending {
    /// Empty for a route without an `{id}`.
    id: String,
    format: Format,
}

#[derive(Default, Deserialize)]
struct Segments {
    id: Option<String>,
    file: Option<String>,
}

impl<S: Send + Sync> FromRequestParts<S> for Ending {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let segments = Path::<Segments>::from_request_parts(parts, state).await;
        let Path(Segments { id, file }) = segments.map_err(|_| Problem::no_such_address())?;
        let (id, format) = match (id.as_deref(), file) {
            (id, Some(file)) => {
                let format = Format::of_file(&file).ok_or_else(Problem::no_such_address)?;
                (id.unwrap_or_default(), format)
            }
            (Some(id), None) => Format::split_suffix(id),
            (None, None) => {
                let (_, format) = Format::split_suffix(parts.uri.path());
                ("", format)
            }
        };
        Ok(Self { id: id.into(), format })
    }
}

fn wanted(view: impl Into<View>, format: Format) -> Routed {
    Ok(Extension(Wanted { view: view.into(), format }))
}

async fn overview(Ending { format, .. }: Ending) -> Routed {
    wanted(Subject::Overview, format)
}

async fn matrix(Ending { format, .. }: Ending) -> Routed {
    wanted(Subject::Matrix, format)
}

async fn libc(Ending { format, .. }: Ending, parameters: Parameters) -> Routed {
    paged(Subject::Libc, format, &parameters)
}

async fn thresholds(Ending { format, .. }: Ending, parameters: Parameters) -> Routed {
    let family = parameters.values("family").last().map(parse_family).transpose()?;
    wanted(Subject::Thresholds { family, glibc: glibc(&parameters)? }, format)
}

/// `/families/{id}/case`, with a suffix or a file below it.
async fn case(Ending { id, format }: Ending, uri: Uri, parameters: Parameters) -> Routed {
    let format = if format == Format::Html { Format::split_suffix(uri.path()).1 } else { format };
    wanted(Subject::Case { family: parse_family(&id)?, glibc: glibc(&parameters)? }, format)
}

async fn family(Ending { id, format }: Ending, parameters: Parameters) -> Routed {
    wanted(Subject::Family { slug: parse_family(&id)?, by: split(&parameters)? }, format)
}

async fn stepping(Ending { id, format }: Ending, parameters: Parameters) -> Routed {
    let subject = Subject::Cpu { signature: parse_signature(&id)?, by: split(&parameters)? };
    paged(subject, format, &parameters)
}

fn paged(subject: Subject, format: Format, parameters: &Parameters) -> Routed {
    let page = parameters.page()?;
    // Only the HTML has pages, so the other formats are the same on every one.
    let page = if format == Format::Html { page } else { 1 };
    wanted(View::Cohorts { subject, page }, format)
}

async fn compare(Ending { format, .. }: Ending, parameters: Parameters) -> Routed {
    if format == Format::Html && parameters.names().all(|name| name != "cohort") {
        let first = parameters.values("first").next().map(parse_member).transpose()?;
        return wanted(View::ChooseCohorts(first), format);
    }
    match members(&parameters) {
        Ok(members) => wanted(Subject::Compare(members), format),
        Err(refusal) if format == Format::Html => wanted(View::RefusedComparison(refusal), format),
        Err(refusal) => Err(refusal.problem),
    }
}

async fn run(Ending { id, format }: Ending) -> Routed {
    wanted(View::Run(parse_run_id(&id)?), format)
}

async fn snapshot(Ending { id, format }: Ending) -> Routed {
    // Checked here, because an id becomes part of a cache key.
    if !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(Problem::absent("snapshot", crate::db::Absent::Unknown));
    }
    wanted(View::Snapshot(id.to_ascii_lowercase()), format)
}

fn glibc(parameters: &Parameters) -> Result<Release, Problem> {
    let Some(version) = parameters.values("glibc").last() else { return Ok(Release::NEWEST) };
    Release::parse(version).filter(|release| Release::NAMED.contains(release)).ok_or_else(|| {
        Problem::bad_parameter("glibc", format!("must be one of {}", join(Release::NAMED)))
    })
}

fn split(parameters: &Parameters) -> Result<Option<Split>, Problem> {
    let Some(key) = parameters.values("by").last() else { return Ok(None) };
    match Split::ALL.into_iter().find(|split| split.key() == key) {
        Some(split) => Ok(Some(split)),
        None => {
            let keys = Split::ALL.map(Split::key).join(", ");
            Err(Problem::bad_parameter("by", format!("must be one of {keys}")))
        }
    }
}

fn members(parameters: &Parameters) -> Result<Vec<Member>, Box<RefusedComparison>> {
    let (mut chosen, mut typed, mut first_problem) = (Vec::new(), Vec::new(), None);
    for text in parameters.values("cohort") {
        match parse_member(text) {
            Ok(member) if chosen.contains(&member) => {}
            Ok(member) => chosen.push(member),
            Err(problem) => {
                typed.push(text.to_owned());
                first_problem.get_or_insert(problem);
            }
        }
    }
    if let Some(problem) = first_problem {
        return Err(Box::new(RefusedComparison { chosen, typed, problem }));
    }
    if !limits::COMPARED.contains(&chosen.len()) {
        let (fewest, most) = limits::COMPARED.into_inner();
        let rule = format!("choose {fewest} to {most} different ones, not {}", chosen.len());
        let problem = Problem::bad_parameter("cohort", rule);
        return Err(Box::new(RefusedComparison { chosen, typed, problem }));
    }
    Ok(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn junk_and_spelling_do_not_make_another_cache_key() {
        for (address, canonical) in [
            ("/cpus/AMD-19-1-1/?utm=1&page=01&by=libc&x", "/cpus/amd-19-01-1?by=libc"),
            ("/families/zen-3.txt?page=7&by=&junk=1", "/families/zen-3.txt"),
            ("/cpus/amd-19-01-1/sweep.svg?page=9", "/cpus/amd-19-01-1/sweep.svg"),
            ("/families/zen-3?by=microcode).", "/families/zen-3?by=microcode"),
            ("/libc.csv>", "/libc.csv"),
            (
                "/compare?cohort=family%3Azen-3&cohort=&cohort=family:zen-3&cohort=cpu:amd-19-61-2",
                "/compare?cohort=family:zen-3&cohort=cpu:amd-19-61-2",
            ),
        ] {
            let Ok(Wanted { view, format }) = resolve(address).await else { panic!("{address}") };
            assert_eq!(view.location().in_format(&format), canonical);
        }
    }
}
