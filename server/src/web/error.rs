//! One error type. The API sends it as an RFC 9457 document; [`super::middleware`] turns it into a
//! page elsewhere.

use std::any::Any;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use offsetbench_report::{ReportError, Text};
use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use crate::db::{Absent, DbError};
use crate::visitor::quota::Exhausted;
use crate::withdrawal::WithdrawalError;

const RETRY_SECONDS: u64 = 5;

#[derive(Clone, Serialize, ToSchema)]
pub(super) struct Problem {
    r#type: &'static str,
    pub(super) title: &'static str,
    #[serde(serialize_with = "as_number")]
    #[schema(value_type = u16)]
    pub(super) status: StatusCode,
    /// Names the field and the limit, where there is one.
    pub(super) detail: String,
    /// Such as `sweeps[0].mb_per_s`.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    #[serde(skip)]
    retry_after: Option<u64>,
}

fn as_number<S: Serializer>(status: &StatusCode, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u16(status.as_u16())
}

/// Marks a failure whose handler has already drawn its page.
#[derive(Clone)]
pub(super) struct OwnErrorPage;

impl Problem {
    pub(super) fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self {
            r#type: "about:blank",
            title,
            status,
            detail: detail.into(),
            field: None,
            retry_after: None,
        }
    }

    pub(super) fn in_field(
        status: StatusCode,
        field: &str,
        problem: impl std::fmt::Display,
    ) -> Self {
        Self { field: Some(field.into()), ..Self::new(status, format!("{field}: {problem}")) }
    }

    pub(super) fn bad_parameter(name: &str, problem: impl std::fmt::Display) -> Self {
        Self::in_field(StatusCode::BAD_REQUEST, name, problem)
    }

    pub(super) fn not_found(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    pub(super) fn no_such_address() -> Self {
        Self::not_found("there is nothing at this address")
    }

    pub(super) fn retry_after(self, seconds: u64) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }

    pub(super) fn unavailable(detail: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, detail).retry_after(RETRY_SECONDS)
    }

    pub(super) fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; its log has the cause")
    }

    pub(super) fn absent(what: &str, why: Absent) -> Self {
        match why {
            Absent::Unknown => {
                Self::not_found(format!("no {what} has this id; check that the link is whole"))
            }
            Absent::Hidden => Self::not_found(format!("the operator has hidden this {what}")),
            Absent::Deleted => {
                Self::new(StatusCode::GONE, format!("this {what} was deleted by its owner"))
            }
        }
    }
}

/// A request's own words, short and safe enough to repeat in an error.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{:.60}\"", Text::lossy(text))
}

impl From<Exhausted> for Problem {
    fn from(exhausted: Exhausted) -> Self {
        let status = match exhausted {
            Exhausted::Share(..) => StatusCode::TOO_MANY_REQUESTS,
            Exhausted::Whole(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, exhausted.to_string()).retry_after(RETRY_SECONDS)
    }
}

impl From<DbError> for Problem {
    fn from(error: DbError) -> Self {
        match error {
            DbError::Unavailable(_) => Self::unavailable("the database is unavailable"),
            DbError::Closed => Self::unavailable("the site is being restored from a backup"),
            DbError::Failed(_) => Self::internal(error),
        }
    }
}

impl From<WithdrawalError> for Problem {
    fn from(error: WithdrawalError) -> Self {
        match error {
            WithdrawalError::Db(error) => error.into(),
            WithdrawalError::Record { .. } | WithdrawalError::NoRecord(_) => {
                tracing::error!(%error, "a deletion was refused");
                Self::unavailable("the server cannot record the deletion, so it is not done yet")
            }
        }
    }
}

impl From<ReportError> for Problem {
    fn from(error: ReportError) -> Self {
        match error {
            ReportError::TooLarge => Self::new(StatusCode::PAYLOAD_TOO_LARGE, error.to_string()),
            ReportError::Field { field, problem } => {
                Self::in_field(StatusCode::UNPROCESSABLE_ENTITY, &field, problem)
            }
            _ => Self::new(StatusCode::BAD_REQUEST, error.to_string()),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = self.status;
        let mut response =
            (status, [(header::CONTENT_TYPE, "application/problem+json")], Json(&self))
                .into_response();
        if let Some(seconds) = self.retry_after {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        if status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response.extensions_mut().insert(self);
        response
    }
}

pub(super) fn on_panic(_: Box<dyn Any + Send>) -> Response {
    Problem::internal("a handler panicked").into_response()
}
