//! Finds the report in a line of a site's dump.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct LineWithReport<'a> {
    /// A report has this field, and a line of the dump does not.
    format: Option<IgnoredAny>,
    #[serde(borrow)]
    report: &'a RawValue,
}

/// The report's own JSON, or `None` if `json` is something else.
pub(super) fn report_in(json: &str) -> Option<&str> {
    // This spares a plain report a whole pass of the parser.
    if !json.contains(r#""report""#) {
        return None;
    }
    let line: LineWithReport<'_> = serde_json::from_str(json).ok()?;
    line.format.is_none().then(|| line.report.get())
}
