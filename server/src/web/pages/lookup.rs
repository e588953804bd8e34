//! `/lookup`. What is typed or pasted is neither stored nor logged.

use askama::Template;
use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};

use super::message::sentence;
use super::offers::CpuOffer;
use crate::cohort::Index;
use crate::lookup::{Answer, Doubt, PASTE_BYTES, Paste, look_up};
use crate::web::app::{App, Shared};
use crate::web::body::Received;
use crate::web::error::{OwnErrorPage, Problem, quoted};
use crate::web::limits::PASTE_FORM_BYTES;
use crate::web::visit::Visit;

/// Only this much comes back in the form, which must not multiply a large paste.
const REPEATED_BYTES: usize = 16 << 10;

#[derive(Template, Default)]
#[template(path = "lookup.html")]
struct LookupPage<'a> {
    text: &'a str,
    message: Option<String>,
    offers: Vec<CpuOffer>,
    /// For a guest, which can be measured although its CPU cannot be looked up.
    install_command: Option<String>,
}

/// For links. The site's own forms use POST, so that no paste ends up in an address.
pub(in crate::web) async fn by_name(visit: Visit) -> Result<Response, Problem> {
    answer(&visit.app, visit.parameters.values("q").next().unwrap_or_default().into()).await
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
            LookupPage { text: &repeated(&text), message: Some(message), ..LookupPage::default() };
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
    if text.trim().is_empty() {
        return Ok(page(StatusCode::OK, &LookupPage::default()));
    }
    app.catalog.sync().await?;
    let measured = app.catalog.read(Index::ranked_steppings).await;
    let read = move || {
        let paste = Paste::read(text.as_bytes());
        (repeated(&paste.text), look_up(&paste, &measured))
    };
    let (text, answer) = app.compute(read).await;
    if let Some(only) = answer.only().filter(|only| !only.basis.is_guess()) {
        return Ok(Redirect::to(&only.link()).into_response());
    }
    let (status, message) = explain(&answer, &text);
    let install_command = (answer.doubt == Some(Doubt::Masked)).then(|| install_command(app));
    let offers = app.catalog.read(move |index| {
        answer.candidates.iter().map(|candidate| CpuOffer::of(candidate, index)).collect()
    });
    let (message, offers) = (Some(sentence(&message)), offers.await);
    Ok(page(status, &LookupPage { text: &text, message, offers, install_command }))
}

fn explain(answer: &Answer, text: &str) -> (StatusCode, String) {
    const USE_LSCPU: &str = "the output of lscpu tells for certain";
    match (answer.doubt, answer.candidates.len()) {
        (Some(doubt), 0) => (StatusCode::UNPROCESSABLE_ENTITY, doubt.to_string()),
        (Some(doubt), _) => (StatusCode::OK, doubt.to_string()),
        (None, 0) => {
            let typed = quoted(&text.split_whitespace().take(20).collect::<Vec<_>>().join(" "));
            (StatusCode::NOT_FOUND, format!("no CPU that we know fits {typed}; {USE_LSCPU}"))
        }
        (None, 1) => (StatusCode::OK, format!("it is probably this one; {USE_LSCPU}")),
        (None, _) => (StatusCode::OK, format!("that fits more than one; {USE_LSCPU}")),
    }
}

fn install_command(app: &App) -> String {
    let site = &app.public_url;
    match app.installer.obstacle() {
        None => format!("curl -fsSL {site}/install.sh | sh"),
        Some(_) => format!("offsetbench --server {site}"),
    }
}

/// The browser may keep the page, or Back would ask to send the form again.
fn page(status: StatusCode, lookup: &LookupPage<'_>) -> Response {
    let cache = [(header::CACHE_CONTROL, "private, no-cache")];
    (status, cache, Extension(OwnErrorPage), Html(lookup.to_string())).into_response()
}
