//! Turns a failed parse into an error that names the field.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::error::Category;
use serde_path_to_error::Path;

use super::error::{ReportError, invalid, not_json};
use super::validate::check_format;
use crate::text::printable;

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
        Category::Data => match missing_field(&problem) {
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
/// So the name is taken from the message.
fn missing_field(message: &str) -> Option<&str> {
    Some(message.strip_prefix("missing field `")?.split_once('`')?.0)
}

/// The parser's messages quote their input, which may be long or hold control characters.
fn excerpt(message: &str) -> String {
    printable(&message.chars().take(240).collect::<String>())
}
