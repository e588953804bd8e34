//! `POST /api/v1/identify`.

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use offsetbench_report::cpu::Signature;
use serde::Serialize;
use utoipa::ToSchema;

use crate::cohort::Index;
use crate::lookup::{Answer, Basis, PASTE_BYTES, Paste, Target, look_up};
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
    (status = 422, description = "Several steppings fit, or none; or the CPU is not x86, or a hypervisor hides it", body = Undecided, content_type = "application/problem+json"),
))]
pub(super) async fn identify(State(app): Shared, request: Request) -> Result<Response, Problem> {
    let body = Received::read(&app, request, PASTE_BYTES).await?;
    app.catalog.sync().await?;
    let measured = app.catalog.read(Index::ranked_steppings).await;
    let respond = move || {
        let paste = Paste::read(&body.inflated()?);
        let answer = look_up(&paste, &measured);
        Ok(match answer.only().and_then(|only| Some((only.signature()?, &only.basis))) {
            Some((signature, basis)) => {
                Json(Identified::of(signature, basis, &paste)).into_response()
            }
            None => Undecided::of(&answer, &paste).into_response(),
        })
    };
    app.compute(respond).await
}

impl Identified {
    fn of(signature: Signature, basis: &Basis, paste: &Paste) -> Self {
        let Signature { vendor, family, model, stepping } = signature;
        let inferred_from = match basis {
            Basis::Numbers | Basis::Hex | Basis::Decimal => None,
            Basis::Product(_) => Some("product"),
            Basis::Similar(_) => Some("similar_name"),
            Basis::Rule(_) => Some("naming_rule"),
            Basis::Name(_) => Some("codename"),
        };
        let vendor = vendor.id().or(paste.vendor_id).unwrap_or_default().into();
        Self { vendor, family, model, stepping, slug: signature.to_string(), inferred_from }
    }
}

impl Undecided {
    fn of(answer: &Answer, paste: &Paste) -> Self {
        let mut candidates = Vec::new();
        for candidate in &answer.candidates {
            let steppings = match &candidate.target {
                Target::Stepping(signature) => vec![*signature],
                // The text states a model, which none of that family's known steppings has.
                Target::Family(_) if candidate.basis == Basis::Numbers => Vec::new(),
                Target::Family(slug) => {
                    let all = known_steppings().iter().copied();
                    all.filter(|signature| signature.family_slug() == *slug).collect()
                }
            };
            let identified = |signature| Identified::of(signature, &candidate.basis, paste);
            candidates.extend(steppings.into_iter().map(identified));
        }
        let detail = match answer.doubt {
            Some(doubt) => doubt.to_string(),
            None if candidates.is_empty() => {
                "the text names no CPU that we know; paste lscpu or /proc/cpuinfo".into()
            }
            None => "the text does not tell which stepping it is; lscpu does".into(),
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
