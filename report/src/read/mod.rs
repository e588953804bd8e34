//! The one place where bytes become a [`Report`].

mod dump_line;
mod error;
mod explain;
mod validate;

use serde::Deserialize;
use serde_path_to_error::Track;

pub use self::error::ReportError;
use self::error::not_json;
use crate::format::Report;
use crate::limits;
use crate::text::decode_text;

impl Report {
    /// Parses, checks and scrubs a report, and drops unknown fields. Layout, line endings and a
    /// UTF-8 or UTF-16 byte order mark make no difference.
    pub fn from_json(bytes: &[u8]) -> Result<Self, ReportError> {
        if bytes.len() > limits::REPORT_BYTES {
            return Err(ReportError::TooLarge);
        }
        let decoded = decode_text(bytes);
        if decoded.had_errors {
            return Err(not_json("the report is not UTF-8 text; if it is gzip data, unpack it"));
        }
        let json = &*decoded.text;
        check_is_object(json)?;
        let mut report = parse(json)?;
        validate::validate(&report)?;
        report.scrub();
        Ok(report)
    }

    /// Like [`from_json`](Self::from_json), but also takes a line of a site's dump, which holds a
    /// report among other fields.
    pub fn from_json_or_dump_line(bytes: &[u8]) -> Result<Self, ReportError> {
        if bytes.len() > limits::DUMP_LINE_BYTES {
            return Err(ReportError::TooLarge);
        }
        let decoded = decode_text(bytes);
        match dump_line::report_in(&decoded.text) {
            Some(report) if !decoded.had_errors => Self::from_json(report.as_bytes()),
            _ => Self::from_json(bytes),
        }
    }
}

/// Nesting needs no limit of its own. The format's types are shallow, and serde_json skips an unknown
/// field without recursion, at a byte of memory for each level.
fn parse(json: &str) -> Result<Report, ReportError> {
    let mut parser = serde_json::Deserializer::from_str(json);
    let mut track = Track::new();
    Report::deserialize(serde_path_to_error::Deserializer::new(&mut parser, &mut track))
        .and_then(|report| parser.end().map(|()| report))
        .map_err(|error| explain::explain(json, &track.path(), &error))
}

/// serde would also read an array as a struct, by position.
fn check_is_object(json: &str) -> Result<(), ReportError> {
    match json.trim_start().chars().next() {
        None => Err(not_json("the report is empty")),
        Some('{') => Ok(()),
        Some(_) => Err(not_json("a report is a JSON object, which starts with `{`")),
    }
}
