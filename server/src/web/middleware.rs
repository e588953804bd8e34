//! What every request passes through: a time limit, one form of errors, headers, metrics and a log
//! line.

use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tokio::time::timeout;
use tower_http::cors::{Any, CorsLayer};
use tower_http::set_header::response::SetMultipleResponseHeadersLayer;

use super::app::{App, Shared};
use super::client::Client;
use super::error::{OwnErrorPage, Problem};
use super::rendered::{HTML, TEXT};
use super::{limits, pages};
use crate::config::patience;
use crate::visitor::cores;

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; \
     img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// Every answer has these, unless it has chosen its own value.
pub(super) fn safe_headers() -> SetMultipleResponseHeadersLayer<Response> {
    let headers = [
        ("content-security-policy", CONTENT_SECURITY_POLICY),
        ("x-content-type-options", "nosniff"),
        ("x-frame-options", "DENY"),
        ("referrer-policy", "no-referrer"),
        // Browsers ignore it over plain HTTP.
        ("strict-transport-security", "max-age=31536000"),
        ("cross-origin-opener-policy", "same-origin"),
        ("cache-control", "no-store"),
    ];
    let parse = |(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value));
    SetMultipleResponseHeadersLayer::if_not_present(headers.map(parse).map(Into::into).into())
}

/// Lets other sites' scripts read. They cannot upload or delete, which takes a header that this
/// does not allow. The site has no cookies, so a script sees only what anyone can.
pub(super) fn readable_anywhere() -> CorsLayer {
    CorsLayer::new().allow_origin(Any).allow_methods([Method::GET, Method::HEAD])
}

pub(super) async fn around(State(app): Shared, request: Request, next: Next) -> Response {
    let (began, method, uri) = (Instant::now(), request.method().clone(), request.uri().clone());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let mut response = within_limits(&app, request, next).await.into_response();

    let status = response.status();
    let failed = status.is_client_error() || status.is_server_error();
    if failed && response.extensions().get::<OwnErrorPage>().is_none() {
        response = dress_error(response, uri.path());
    }
    let took = began.elapsed();
    let route = route.as_ref().map(MatchedPath::as_str);
    app.metrics.count(&method, route, status, took);
    let ms = took.as_micros() as f64 / 1000.0;
    // A path may hold anything that a visitor typed, so only its route's pattern is logged. A
    // failure of our own needs the path too, which names the run or snapshot at fault.
    let path = (status == StatusCode::INTERNAL_SERVER_ERROR).then(|| uri.path());
    tracing::info!(method = method.as_str(), route, path, status = status.as_u16(), ms, "request");
    response
}

async fn within_limits(app: &App, request: Request, next: Next) -> Result<Response, Problem> {
    let has_body = request.method() == Method::POST;
    let allowed =
        limits::ANSWER_TIME + if has_body { patience::for_body() } else { Duration::ZERO };
    let network = Client::of(&request, app).network(app);
    let _under_way = app.shares.requests.take(network, 1)?;
    let response = timeout(allowed, cores::on_behalf_of(network, next.run(request))).await;
    let response = response.map_err(|_| Problem::unavailable("the answer took too long"))?;
    app.shares.answer(network, response).await
}

fn dress_error(response: Response, path: &str) -> Response {
    let (mut parts, _) = response.into_parts();
    // The router's own refusals come without a problem.
    let problem = parts.extensions.remove().unwrap_or_else(|| match parts.status {
        StatusCode::METHOD_NOT_ALLOWED => {
            Problem::new(parts.status, "this address does not take that method")
        }
        status => Problem::new(status, "the request is malformed"),
    });
    let for_programs =
        [".txt", ".csv", ".sh", "/readyz"].iter().any(|suffix| path.ends_with(suffix));
    let (content_type, body) = if path.starts_with("/api/") {
        ("application/problem+json", serde_json::to_string(&problem).unwrap_or_default())
    } else if for_programs {
        (TEXT, format!("{}: {}\n", problem.title, problem.detail))
    } else {
        (HTML, pages::error(&problem))
    };
    parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    parts.headers.remove(header::CONTENT_LENGTH);
    Response::from_parts(parts, Body::from(body))
}
