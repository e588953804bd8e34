//! Turns a failed parse into an error that names the field.

use serde::Deserialize;
use serde::de::{Error as _, IgnoredAny};
use serde_json::error::Category;
use serde_path_to_error::Path;

use super::error::{ReportError, invalid, not_json};
use super::validate::check_format;
use crate::text::printable;

/// The fields that format 1 requires, at any level. Later fields are all optional.
const REQUIRED_FIELDS: &[&str] = &[
    "format",
    "id",
    "measured_on",
    "client",
    "version",
    "method",
    "cpu",
    "cpuid",
    "leaf",
    "subleaf",
    "eax",
    "ebx",
    "ecx",
    "edx",
    "suite",
    "routine",
    "mb_per_s",
    "event",
    "reason",
];
/// The path of the report itself.
const ROOT: &str = ".";
/// How a path ends when the failure lies where a key should be.
const UNREADABLE_KEY: &str = "?";

pub(super) fn explain(json: &str, path: &Path, error: &serde_json::Error) -> ReportError {
    if let Some(other_document) = other_document(json) {
        return other_document;
    }
    let path = readable(path);
    let problem = excerpt(&error.to_string());
    match error.classify() {
        Category::Eof => not_json(format!("the report is cut off after {} bytes", json.len())),
        Category::Data => match missing_field(error) {
            Some(name) if path == ROOT => invalid(name, "is missing"),
            Some(name) => invalid(format!("{path}.{name}"), "is missing"),
            None => invalid(path, problem),
        },
        Category::Syntax | Category::Io if path == ROOT => {
            not_json(format!("the report is not valid JSON: {problem}"))
        }
        Category::Syntax | Category::Io => {
            not_json(format!("the report is not valid JSON at {path}: {problem}"))
        }
    }
}

/// Recognises a report in a later format, and a summary.
fn other_document(json: &str) -> Option<ReportError> {
    #[derive(Deserialize)]
    struct Header {
        format: Option<u64>,
        verdicts: Option<IgnoredAny>,
    }
    let header: Header = serde_json::from_str(json).ok()?;
    match (header.format, header.verdicts) {
        (Some(format), _) => check_format(format).err(),
        (None, Some(_)) => {
            Some(invalid("format", "is missing: this is a summary, not the saved report"))
        }
        (None, None) => None,
    }
}

fn readable(path: &Path) -> String {
    match path.to_string().as_str() {
        UNREADABLE_KEY => ROOT.to_owned(),
        path => excerpt(path.strip_suffix(&format!(".{UNREADABLE_KEY}")).unwrap_or(path)),
    }
}

/// The path of a missing field stops at its parent, and the error has no accessor for the name.
/// So this compares the error with the one that serde itself makes for each required field.
fn missing_field(error: &serde_json::Error) -> Option<&'static str> {
    let message = error.to_string();
    let is_missing =
        |name| message.starts_with(&serde_json::Error::missing_field(name).to_string());
    REQUIRED_FIELDS.iter().copied().find(|&name| is_missing(name))
}

/// The parser's messages quote their input, which may be long or hold control characters.
fn excerpt(message: &str) -> String {
    printable(&message.chars().take(240).collect::<String>())
}
