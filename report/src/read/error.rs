use crate::limits;

/// Why some bytes are not a report. The messages are safe to print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReportError {
    #[error("the report is larger than the limit of {} bytes", limits::REPORT_BYTES)]
    TooLarge,
    #[error("{0}")]
    NotJson(String),
    #[error("{field}: {problem}")]
    Field { field: String, problem: String },
}

pub(super) fn invalid(field: impl Into<String>, problem: impl Into<String>) -> ReportError {
    ReportError::Field { field: field.into(), problem: problem.into() }
}

pub(super) fn not_json(problem: impl Into<String>) -> ReportError {
    ReportError::NotJson(problem.into())
}
