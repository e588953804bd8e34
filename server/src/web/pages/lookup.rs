//! `/lookup`. What is typed or pasted is neither stored nor logged.

use askama::Template;
use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use offsetbench_report::cpu::Paste;
use offsetbench_report::limits::PASTE_BYTES;

use super::message::sentence;
use super::offers::{CpuOffer, offers};
use crate::lookup::{Caveat, LookupAnswer, LookupOutcome};
use crate::web::app::{App, Shared};
use crate::web::body::Received;
use crate::web::error::{OwnErrorPage, Problem, quoted};
use crate::web::limits::PASTE_FORM_BYTES;
use crate::web::parameters::Parameters;

/// Only this much comes back in the form, which must not multiply a large paste.
const REPEATED_BYTES: usize = 16 << 10;

#[derive(Template, Default)]
#[template(path = "lookup.html")]
struct LookupPage<'a> {
    text: &'a str,
    message: Option<String>,
    offers: Vec<CpuOffer>,
}

/// For links. The site's own forms use POST, so that no paste ends up in an address.
pub(in crate::web) async fn by_name(
    State(app): Shared,
    parameters: Parameters,
) -> Result<Response, Problem> {
    let text = parameters.values("q").next().unwrap_or_default().to_owned();
    answer(&app, text).await
}

pub(in crate::web) async fn by_paste(
    State(app): Shared,
    request: Request,
) -> Result<Response, Problem> {
    let body = Received::read_start(&app, request, PASTE_FORM_BYTES).await?;
    let is_cut = body.is_cut;
    // The browser has added the carriage returns, so they do not count.
    let read = move || body.form_field("q").map(|text| text.replace("\r\n", "\n"));
    let text = app.compute(read).await?;
    if is_cut || text.len() > PASTE_BYTES {
        let message = format!(
            "That is more than {} MiB. Its start is below; paste just the part that names the CPU.",
            PASTE_BYTES >> 20
        );
        let lookup =
            LookupPage { text: &repeated(&text), message: Some(message), offers: Vec::new() };
        return Ok(page(StatusCode::PAYLOAD_TOO_LARGE, &lookup));
    }
    answer(&app, text).await
}

/// As it comes back in the form. A page can be printed to a terminal, too.
fn repeated(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(REPEATED_BYTES)];
    start.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ")
}

async fn answer(app: &App, text: String) -> Result<Response, Problem> {
    let paste = app.compute(move || Paste::read(text.as_bytes())).await;
    let text = repeated(&paste.text);
    if paste.text.trim().is_empty() {
        return Ok(page(StatusCode::OK, &LookupPage::default()));
    }
    let answer = match app.lookups.answer(&app.catalog, paste).await? {
        LookupOutcome::Identified(pasted) => {
            return Ok(redirect(&format!("/cpus/{}", pasted.signature)));
        }
        LookupOutcome::Inferred(answer) => answer,
    };
    if let Some(only) = answer.only_stepping().filter(|only| !only.basis.is_guess()) {
        return Ok(redirect(&format!("/cpus/{}", only.signature)));
    }
    if let Some(slug) = answer.only_family() {
        return Ok(redirect(&format!("/families/{slug}")));
    }
    let (status, message) = explain(&answer, &text);
    let offers = app.catalog.read(move |index| offers(&answer, index)).await;
    Ok(page(status, &LookupPage { text: &text, message: Some(sentence(&message)), offers }))
}

fn explain(answer: &LookupAnswer, text: &str) -> (StatusCode, String) {
    let count = answer.steppings.len() + answer.families.len();
    let fits = count > 0 && !answer.is_nearest;
    match &answer.fault {
        Some(fault) => {
            let status = if fits { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY };
            (status, fault.to_string().replace('`', ""))
        }
        None if !fits => {
            let typed = quoted(&text.split_whitespace().take(20).collect::<Vec<_>>().join(" "));
            let nearest = if count > 0 { " The nearest are below." } else { "" };
            let message = format!(
                "no CPU that we know fits {typed}.{nearest} The output of lscpu always works"
            );
            (StatusCode::NOT_FOUND, message)
        }
        None if answer.caveat == Some(Caveat::OtherArchitecture) => (
            StatusCode::OK,
            "that also names a CPU that is not x86, and so has no rep movsb".into(),
        ),
        None if answer.caveat == Some(Caveat::NumbersDisagree) => (
            StatusCode::OK,
            "this fits the name but not the numbers; the output of lscpu tells for certain".into(),
        ),
        None if count == 1 => (
            StatusCode::OK,
            "it is probably this one; the output of lscpu tells for certain".into(),
        ),
        None => (
            StatusCode::OK,
            "that fits more than one; the output of lscpu tells which you have".into(),
        ),
    }
}

fn redirect(path: &str) -> Response {
    Redirect::to(path).into_response()
}

/// The browser may keep the page, or Back would ask to send the form again.
fn page(status: StatusCode, lookup: &LookupPage<'_>) -> Response {
    let cache = [(header::CACHE_CONTROL, "private, no-cache")];
    (status, cache, Extension(OwnErrorPage), Html(lookup.to_string())).into_response()
}
