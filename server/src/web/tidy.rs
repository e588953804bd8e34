//! Mends addresses that were typed, or copied out of a mail, before they are routed.

use axum::extract::Request;
use axum::http::Uri;

/// What a link takes along from its sentence: punctuation, a closing bracket or quote, or a space.
/// A browser sends some of them escaped. No address of ours ends in one.
const STRAY_ENDINGS: [&str; 21] = [
    "/", ".", ",", ";", ":", "!", ")", "]", ">", "'", "\"", "*", "%3e", "%29", "%5d", "%3b", "%22",
    "%27", "%20", "%2c", "%60",
];

pub(crate) fn request<B>(mut request: Request<B>) -> Request<B> {
    if let Some(tidied) = address(request.uri()) {
        *request.uri_mut() = tidied;
    }
    request
}

/// `None` when the address is tidy already.
pub(super) fn address(uri: &Uri) -> Option<Uri> {
    let path = tidy_path(uri.path());
    // A search is the visitor's own text, in which a last bracket or dot may mean something.
    let query = if path == "/lookup" { uri.query() } else { uri.query().map(without_stray_ending) };
    if path == uri.path() && query == uri.query() {
        return None;
    }
    match query {
        Some(query) => format!("{path}?{query}").parse().ok(),
        None => path.parse().ok(),
    }
}

/// Every path of ours is in lower case, with single slashes.
fn tidy_path(path: &str) -> String {
    let segments = without_stray_ending(path).split('/').filter(|segment| !segment.is_empty());
    format!("/{}", Vec::from_iter(segments).join("/")).to_ascii_lowercase()
}

fn without_stray_ending(mut text: &str) -> &str {
    while let Some(shorter) = STRAY_ENDINGS.iter().find_map(|ending| strip_ending(text, ending)) {
        text = shorter;
    }
    text
}

fn strip_ending<'a>(text: &'a str, ending: &str) -> Option<&'a str> {
    let (rest, end) = text.split_at_checked(text.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(rest)
}
