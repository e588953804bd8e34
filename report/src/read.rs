//! The one place where bytes become a [`Report`].

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::error::Category;

use crate::text::decode;
use crate::{Distance, FORMAT, Rate, Report, Size, limits, printable};

/// Why some bytes are not a report. The messages are safe to print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReportError {
    #[error("the report is larger than the limit of {} bytes", limits::REPORT_BYTES)]
    TooLarge,
    #[error("{0}")]
    NotJson(String),
    #[error("{field}: {problem}")]
    Field { field: String, problem: String },
}

impl Report {
    /// Parses, checks and scrubs a report, and drops unknown fields. Layout, line endings and a
    /// UTF-8 or UTF-16 byte order mark make no difference.
    pub fn from_json(bytes: &[u8]) -> Result<Self, ReportError> {
        if bytes.len() > limits::REPORT_BYTES {
            return Err(ReportError::TooLarge);
        }
        let json = decode(bytes).ok_or_else(|| match bytes {
            [0x1f, 0x8b, ..] => not_json("the report is gzip data, not JSON"),
            _ => not_json("the report is not UTF-8 text"),
        })?;
        check_outline(&json)?;
        // Tracking the path is slow, so only a failure pays for it.
        let mut report: Self = serde_json::from_str(&json).map_err(|e| explain(&json, e))?;
        report.validate()?;
        report.scrub();
        Ok(report)
    }

    fn validate(&self) -> Result<(), ReportError> {
        check_format(self.format.into())?;
        if self.id.is_nil() {
            return Err(invalid("id", "must be a random UUID"));
        }
        if !(1970..=9999).contains(&self.measured_on.year()) {
            return Err(invalid("measured_on", "must be a date from 1970 on"));
        }
        if self.client.method == 0 {
            return Err(invalid("client.method", "must be at least 1"));
        }
        for (field, count, limit) in [
            ("cpu.cpuid", self.cpu.cpuid.len(), limits::CPUID_LEAVES),
            ("sweeps", self.sweeps.len(), limits::SWEEPS),
            ("points", self.points.len(), limits::POINTS),
            ("counters", self.counters.len(), limits::COUNTERS),
            ("skipped", self.skipped.len(), limits::SKIPPED),
        ] {
            if count > limit {
                return Err(invalid(field, format!("has {count} entries; the limit is {limit}")));
            }
        }
        self.validate_cpuid()?;
        if self.sweeps.is_empty() && self.points.is_empty() && self.skipped.is_empty() {
            return Err(invalid("sweeps", "the report has no sweeps and no points"));
        }
        for (i, sweep) in self.sweeps.iter().enumerate() {
            check_figures(sweep.size, &sweep.mb_per_s, Distance::COUNT, Distance::COUNT)
                .map_err(|(field, problem)| invalid(format!("sweeps[{i}].{field}"), problem))?;
        }
        for (i, point) in self.points.iter().enumerate() {
            check_figures(point.size, &point.mb_per_s, 1, limits::SAMPLES)
                .map_err(|(field, problem)| invalid(format!("points[{i}].{field}"), problem))?;
        }
        Ok(())
    }

    fn validate_cpuid(&self) -> Result<(), ReportError> {
        let mut seen = HashSet::new();
        if let Some(i) = self.cpu.cpuid.iter().position(|it| !seen.insert((it.leaf, it.subleaf))) {
            return Err(invalid(format!("cpu.cpuid[{i}]"), "repeats an earlier leaf and subleaf"));
        }
        if !seen.contains(&(1, 0)) {
            return Err(invalid("cpu.cpuid", "lacks leaf 1, the CPU's signature"));
        }
        Ok(())
    }
}

fn invalid(field: impl Into<String>, problem: impl Into<String>) -> ReportError {
    ReportError::Field { field: field.into(), problem: problem.into() }
}

fn check_format(format: u64) -> Result<(), ReportError> {
    if format == u64::from(FORMAT) {
        return Ok(());
    }
    Err(invalid("format", format!("is {format}, but this version reads only format {FORMAT}")))
}

fn check_figures(
    size: Option<Size>,
    rates: &[Rate],
    fewest: usize,
    most: usize,
) -> Result<(), (String, String)> {
    if size.is_some_and(|size| !(1..=limits::COPY_BYTES).contains(&size.0)) {
        return Err(("size".into(), format!("must be from 1 to {}", limits::COPY_BYTES)));
    }
    if !(fewest..=most).contains(&rates.len()) {
        let wanted = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
        return Err(("mb_per_s".into(), format!("has {} rates; it needs {wanted}", rates.len())));
    }
    match rates.iter().position(|rate| rate.0 == 0) {
        Some(i) => Err((format!("mb_per_s[{i}]"), "a rate must be at least 1".into())),
        None => Ok(()),
    }
}

fn not_json(problem: impl Into<String>) -> ReportError {
    ReportError::NotJson(problem.into())
}

/// serde would read an array as a struct, and skips unknown fields at any depth.
fn check_outline(json: &str) -> Result<(), ReportError> {
    match json.trim_start().chars().next() {
        None => return Err(not_json("the report is empty")),
        Some('{') => {}
        Some(_) => return Err(not_json("a report is a JSON object, which starts with `{`")),
    }
    let (mut depth, mut in_string, mut escaped) = (0usize, false, false);
    for byte in json.bytes() {
        if in_string {
            in_string = escaped || byte != b'"';
            escaped = !escaped && byte == b'\\';
            continue;
        }
        match byte {
            b'"' => in_string = true,
            b'[' | b'{' if depth == limits::NESTING => {
                return Err(not_json(format!("the nesting is deeper than the limit of {depth}")));
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

fn explain(json: &str, error: serde_json::Error) -> ReportError {
    #[derive(Deserialize)]
    struct Header {
        format: Option<u64>,
        verdicts: Option<serde::de::IgnoredAny>,
    }
    match serde_json::from_str(json) {
        Ok(Header { format: Some(format), .. }) if let Err(newer) = check_format(format) => {
            return newer;
        }
        Ok(Header { format: None, verdicts: Some(_) }) => {
            return invalid("format", "is missing: this is a summary, not the saved report");
        }
        _ => {}
    }
    let mut reader = serde_json::Deserializer::from_str(json);
    let path = serde_path_to_error::deserialize::<_, Report>(&mut reader).err();
    let path = path.map_or_else(|| ".".to_owned(), |e| excerpt(&e.path().to_string()));
    let problem = excerpt(&error.to_string());
    match error.classify() {
        Category::Eof => not_json(format!("the report is cut off after {} bytes", json.len())),
        Category::Data => {
            let missing = problem.strip_prefix("missing field `").and_then(|p| p.split('`').next());
            match missing {
                Some(name) => {
                    invalid(format!("{path}.{name}").trim_start_matches('.'), "is missing")
                }
                None => invalid(path, problem),
            }
        }
        _ if path == "." => not_json(format!("the report is not valid JSON: {problem}")),
        _ => not_json(format!("the report is not valid JSON at {path}: {problem}")),
    }
}

/// Parser messages quote their input.
fn excerpt(message: &str) -> String {
    printable(&message.chars().take(240).collect::<String>())
}
