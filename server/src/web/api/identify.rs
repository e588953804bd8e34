//! `POST /api/v1/identify`.

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use offsetbench_report::cpu::{Paste, PasteError, Signature};
use offsetbench_report::limits::PASTE_BYTES;
use serde::Serialize;
use utoipa::ToSchema;

use crate::lookup::{Candidate, LookupAnswer, LookupOutcome, MatchBasis};
use crate::products::known_steppings;
use crate::web::app::Shared;
use crate::web::body::Received;
use crate::web::error::{OwnErrorPage, Problem};

#[derive(Serialize, ToSchema)]
struct Identified {
    vendor: String,
    family: u16,
    model: u8,
    stepping: u8,
    slug: String,
    /// Absent where the text gives the numbers. Otherwise how they were inferred: `product` (a
    /// CPU of this name was seen on the stepping), `similar_name`, `naming_rule` or `codename`.
    #[serde(skip_serializing_if = "Option::is_none")]
    inferred_from: Option<&'static str>,
}

#[derive(Serialize, ToSchema)]
struct Undecided {
    #[serde(flatten)]
    problem: Problem,
    /// The steppings that fit, where any do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<Identified>,
}

/// Identify a CPU
///
/// The body is whatever `/lookup` takes: a name, a signature, or the output of `lscpu` and many
/// other tools. It is neither stored nor logged.
#[utoipa::path(post, path = "/api/v1/identify", request_body(content = String, content_type = "text/plain"), responses(
    (status = 200, description = "The one stepping that fits", body = Identified),
    (status = 422, description = "Several steppings fit, or none; or the CPU is not x86", body = Undecided, content_type = "application/problem+json"),
))]
pub(super) async fn identify(State(app): Shared, request: Request) -> Result<Response, Problem> {
    let body = Received::read(&app, request, PASTE_BYTES).await?;
    let paste = app.compute(move || body.inflated().map(|bytes| Paste::read(&bytes))).await?;
    let identified = match app.lookups.answer(&app.catalog, paste).await? {
        LookupOutcome::Identified(pasted) => {
            Identified { vendor: pasted.vendor_id, ..Identified::of(pasted.signature) }
        }
        LookupOutcome::Inferred(answer) => match answer.only_stepping() {
            Some(candidate) => candidate.into(),
            None => return Ok(Undecided::of(&answer).into_response()),
        },
    };
    Ok(Json(identified).into_response())
}

impl Identified {
    fn of(signature: Signature) -> Self {
        let Signature { vendor, family, model, stepping } = signature;
        let vendor = vendor.id().unwrap_or_default().into();
        Self { vendor, family, model, stepping, slug: signature.to_string(), inferred_from: None }
    }
}

impl From<&Candidate> for Identified {
    fn from(candidate: &Candidate) -> Self {
        let inferred_from = match candidate.basis {
            MatchBasis::Numbers | MatchBasis::Hex | MatchBasis::Decimal => None,
            MatchBasis::Product(_) => Some("product"),
            MatchBasis::Similar(_) => Some("similar_name"),
            MatchBasis::Rule(_) => Some("naming_rule"),
            MatchBasis::Codename => Some("codename"),
        };
        Self { inferred_from, ..Self::of(candidate.signature) }
    }
}

impl Undecided {
    fn of(answer: &LookupAnswer) -> Self {
        let mut candidates: Vec<Identified> = Vec::new();
        if !answer.is_nearest {
            candidates.extend(answer.steppings.iter().map(Identified::from));
            let members = known_steppings().iter().filter(|signature| {
                answer.fault.is_none() && answer.families.contains(&signature.family_slug())
            });
            let member = |&signature| Candidate { signature, basis: MatchBasis::Codename };
            candidates.extend(members.map(member).map(|member| Identified::from(&member)));
        }
        let detail = match &answer.fault {
            Some(fault) => fault.to_string(),
            None if candidates.is_empty() => PasteError::NoFields.to_string(),
            None => "the text does not tell which stepping it is; `lscpu` does".into(),
        };
        Self { problem: Problem::new(StatusCode::UNPROCESSABLE_ENTITY, detail), candidates }
    }
}

impl IntoResponse for Undecided {
    fn into_response(self) -> Response {
        let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
        (StatusCode::UNPROCESSABLE_ENTITY, content_type, Extension(OwnErrorPage), Json(self))
            .into_response()
    }
}
