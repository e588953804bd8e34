//! A response's bytes, hashed and compressed once however often they are sent.

use std::io::Write;

use axum::body::{Body, Bytes};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::response::Response;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::future::BoxFuture;
use sha2::{Digest, Sha256};

use super::error::Problem;

pub(super) const HTML: &str = "text/html; charset=utf-8";
pub(super) const TEXT: &str = "text/plain; charset=utf-8";
pub(super) const CSV: &str = "text/csv; charset=utf-8";
pub(super) const SVG: &str = "image/svg+xml";
pub(super) const JSON: &str = "application/json";

#[derive(Clone, Copy)]
pub(super) enum Lifetime {
    /// Browsers ask each time; a CDN may keep it for a minute.
    Live,
    /// It changes only with an upgrade, or when an operator hides it.
    Settled,
    /// Always checked: the installer and the builds must match.
    Checked,
}

impl Lifetime {
    pub(super) fn cache_control(self) -> &'static str {
        match self {
            Self::Live => "public, max-age=0, s-maxage=60",
            Self::Settled => "public, max-age=3600",
            Self::Checked => "no-cache",
        }
    }
}

/// The work of making a response. It does nothing until it is awaited.
pub(super) type Rendering<'a> = BoxFuture<'a, Result<Rendered, Problem>>;

#[derive(Clone)]
pub(super) struct Rendered {
    content_type: &'static str,
    plain: Bytes,
    gzip: Bytes,
    etag: HeaderValue,
}

impl Rendered {
    pub(super) fn new(content_type: &'static str, bytes: impl Into<Vec<u8>>) -> Self {
        let plain = Bytes::from(bytes.into().into_boxed_slice());
        let mut encoder = GzEncoder::new(Vec::new(), Compression::new(4));
        let gzip = encoder
            .write_all(&plain)
            .and_then(|()| encoder.finish())
            .expect("writing to memory cannot fail");
        // Weak, because it stands for both encodings.
        let etag = format!("W/\"{}\"", hex::encode(&Sha256::digest(&plain)[..12]));
        Self {
            content_type,
            plain,
            gzip: gzip.into_boxed_slice().into(),
            etag: etag.try_into().expect("hex is a valid header"),
        }
    }

    pub(super) fn json(value: &impl serde::Serialize) -> Self {
        Self::new(JSON, serde_json::to_vec(value).expect("it has only string keys"))
    }

    #[cfg(test)]
    pub(super) fn bytes(&self) -> &[u8] {
        &self.plain
    }

    pub(super) fn weight(&self) -> usize {
        self.plain.len() + self.gzip.len()
    }

    pub(super) fn respond(&self, request: &HeaderMap, lifetime: Lifetime) -> Response {
        let listed = |name| {
            request
                .get_all(name)
                .into_iter()
                .flat_map(|value| value.to_str().unwrap_or_default().split(','))
                .map(str::trim)
        };
        let has_it = listed(header::IF_NONE_MATCH).any(|tag| {
            tag == "*" || tag.trim_start_matches("W/").as_bytes() == &self.etag.as_bytes()[2..]
        });
        let takes_gzip = listed(header::ACCEPT_ENCODING).any(|coding| {
            let (name, weight) = coding.split_once(';').unwrap_or((coding, "q=1"));
            name.trim() == "gzip" && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
        });

        let mut response = Response::new(Body::empty());
        // With room for the middleware's.
        let mut headers = HeaderMap::with_capacity(16);
        headers.insert(header::ETAG, self.etag.clone());
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static(lifetime.cache_control()));
        headers.insert(header::VARY, HeaderValue::from_static("accept-encoding"));
        if has_it {
            *response.status_mut() = StatusCode::NOT_MODIFIED;
        } else {
            headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(self.content_type));
            if takes_gzip {
                headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
            }
            *response.body_mut() = if takes_gzip { &self.gzip } else { &self.plain }.clone().into();
        }
        *response.headers_mut() = headers;
        response
    }
}
