//! Prometheus metrics, for a port of their own. Every label is one of our constants or a route's
//! pattern, so no visitor's text can get into one, and their number is bounded.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use axum::http::{Method, StatusCode};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Registry, Unit};

pub(super) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

const UPLOAD_ROUTE: &str = "/api/v1/runs";
const LATENCY_BUCKETS_SECONDS: [f64; 9] = [0.001, 0.005, 0.02, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0];

/// Names and values.
type Labels<const COUNT: usize> = [(&'static str, String); COUNT];

pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<Labels<3>, Counter>,
    latency: Family<Labels<1>, Histogram, fn() -> Histogram>,
    uploads: Counter,
    refusals: Family<Labels<1>, Counter>,
    index_age: Gauge<f64, AtomicU64>,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let new_histogram: fn() -> Histogram = || Histogram::new(LATENCY_BUCKETS_SECONDS);
        let requests = Family::default();
        let latency = Family::new_with_constructor(new_histogram);
        let uploads = Counter::default();
        let refusals = Family::default();
        let index_age = Gauge::default();

        let mut registry = Registry::with_prefix("offsetbench");
        registry.register("requests", "Requests answered", requests.clone());
        registry.register_with_unit(
            "request_duration",
            "Time until an answer began",
            Unit::Seconds,
            latency.clone(),
        );
        registry.register("uploads", "New runs stored", uploads.clone());
        registry.register("refusals", "Requests and connections refused", refusals.clone());
        registry.register_with_unit(
            "index_age",
            "Time since the index of runs was last known to match the database",
            Unit::Seconds,
            index_age.clone(),
        );
        Self { registry, requests, latency, uploads, refusals, index_age }
    }

    /// `route` is the pattern that matched, such as `/runs/{id}`.
    pub(super) fn count(
        &self,
        method: &Method,
        route: Option<&str>,
        status: StatusCode,
        took: Duration,
    ) {
        if route == Some(UPLOAD_ROUTE) && status == StatusCode::CREATED {
            self.uploads.inc();
        }
        if let Some(cause) = cause_of_refusal(status) {
            self.count_refusal(cause);
        }
        let route = || ("route", route.unwrap_or("none").to_owned());
        self.latency.get_or_create(&[route()]).observe(took.as_secs_f64());
        let labels =
            [("method", method_label(method).into()), route(), ("status", status.as_str().into())];
        self.requests.get_or_create(&labels).inc();
    }

    pub(crate) fn count_refusal(&self, cause: &'static str) {
        self.refusals.get_or_create(&[("cause", cause.into())]).inc();
    }

    pub(super) fn to_text(&self, index_age: Duration) -> String {
        self.index_age.set(index_age.as_secs_f64());
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("writing to a string cannot fail");
        text
    }
}

/// A visitor can send any word as the method.
fn method_label(method: &Method) -> &'static str {
    match *method {
        Method::GET => "GET",
        Method::HEAD => "HEAD",
        Method::POST => "POST",
        Method::DELETE => "DELETE",
        _ => "other",
    }
}

/// An address that leads nowhere is no refusal, and neither is a failure of our own.
fn cause_of_refusal(status: StatusCode) -> Option<&'static str> {
    match status {
        StatusCode::BAD_REQUEST
        | StatusCode::METHOD_NOT_ALLOWED
        | StatusCode::UNSUPPORTED_MEDIA_TYPE => Some("malformed"),
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Some("credential"),
        StatusCode::REQUEST_TIMEOUT => Some("too_slow"),
        StatusCode::CONFLICT => Some("conflict"),
        StatusCode::PAYLOAD_TOO_LARGE | StatusCode::URI_TOO_LONG => Some("too_large"),
        StatusCode::UNPROCESSABLE_ENTITY => Some("invalid"),
        StatusCode::TOO_MANY_REQUESTS => Some("rate_limit"),
        StatusCode::SERVICE_UNAVAILABLE => Some("unavailable"),
        _ => None,
    }
}
