//! A page that only says one thing, such as what went wrong.

use askama::Template;

use crate::document::capitalised;
use crate::web::error::Problem;

#[derive(Template)]
#[template(path = "message.html")]
pub(super) struct Message<'a> {
    pub(super) title: &'a str,
    pub(super) text: &'a str,
    pub(super) offers_lookup: bool,
}

pub(in crate::web) fn error(problem: &Problem) -> String {
    let text = sentence(&problem.detail);
    Message { title: problem.title, text: &text, offers_lookup: problem.status == 404 }.to_string()
}

/// Messages are written for the API, without a capital or a full stop.
pub(super) fn sentence(message: &str) -> String {
    let names_a_field = message.split(' ').next().is_some_and(|word| word.ends_with(':'));
    let sentence = format!("{message}.");
    if names_a_field { sentence } else { capitalised(sentence) }
}
