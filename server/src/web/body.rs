//! Reads request bodies within limits of size, time and total memory.
//!
//! tower-http's layer for decompression is not used. It would inflate on the async threads, outside
//! the sender's share of the cores.

use std::borrow::Cow;
use std::io::Read;
use std::pin::pin;

use axum::body::HttpBody;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use flate2::bufread::{GzDecoder, MultiGzDecoder};
use http_body_util::BodyExt;
use tower_http::BoxError;
use tower_http::timeout::{DeadlineBody, TimeoutBody, TimeoutError};

use super::app::App;
use super::client::Client;
use super::error::Problem;
use crate::config::patience;
use crate::visitor::quota::Charge;

pub(super) struct Received {
    bytes: Vec<u8>,
    gzip: bool,
    limit: usize,
    /// Whether it went on past the limit.
    pub(super) is_cut: bool,
    _memory: Charge,
}

fn too_large(limit: usize) -> Problem {
    Problem::in_field(
        StatusCode::PAYLOAD_TOO_LARGE,
        "body",
        format!("is larger than the limit of {limit} bytes"),
    )
}

fn unfinished(error: BoxError) -> Problem {
    if !error.is::<TimeoutError>() {
        return Problem::bad_parameter("body", "was cut off");
    }
    let (whole, pause) = (patience::for_body().as_secs(), patience::for_headers().as_secs());
    let rule = format!("must arrive in {whole} s, with no pause of {pause} s");
    Problem::in_field(StatusCode::REQUEST_TIMEOUT, "body", rule)
}

impl Received {
    pub(super) async fn read(app: &App, request: Request, limit: usize) -> Result<Self, Problem> {
        if request.body().size_hint().lower() > limit as u64 {
            return Err(too_large(limit));
        }
        let received = Self::read_start(app, request, limit).await?;
        if received.is_cut { Err(too_large(limit)) } else { Ok(received) }
    }

    /// Stops at the limit. For a form, which must give back what was typed.
    pub(super) async fn read_start(
        app: &App,
        request: Request,
        limit: usize,
    ) -> Result<Self, Problem> {
        let encoding = request
            .headers()
            .get(header::CONTENT_ENCODING)
            .map(|value| value.as_bytes().to_ascii_lowercase());
        let gzip = match encoding.as_deref() {
            None | Some(b"identity") => false,
            Some(b"gzip" | b"x-gzip") => true,
            Some(_) => {
                return Err(Problem::in_field(
                    StatusCode::UNSUPPORTED_MEDIA_TYPE,
                    "Content-Encoding",
                    "must be gzip or absent",
                ));
            }
        };
        let mut memory = app.shares.bodies.open(Client::of(&request, app).network(app));
        let body = TimeoutBody::new(patience::for_headers(), request.into_body());
        let mut body = pin!(DeadlineBody::new(patience::for_body(), body));
        let (mut bytes, mut is_cut) = (Vec::new(), false);
        while !is_cut && let Some(frame) = body.frame().await {
            let frame = frame.map_err(unfinished)?;
            let Some(data) = frame.data_ref() else { continue };
            is_cut = bytes.len() + data.len() > limit;
            let data = &data[..data.len().min(limit - bytes.len())];
            // Charged as it arrives, so that a promise of a large body holds nothing.
            memory.add(data.len())?;
            bytes.extend_from_slice(data);
        }
        // `curl --data-binary @report.json.gz` names no encoding.
        let gzip = gzip || GzDecoder::new(&bytes[..]).header().is_some();
        Ok(Self { bytes, gzip, limit, is_cut, _memory: memory })
    }

    /// The limit holds after inflating too.
    pub(super) fn inflated(&self) -> Result<Cow<'_, [u8]>, Problem> {
        if !self.gzip {
            return Ok(Cow::Borrowed(&self.bytes));
        }
        let mut inflated = Vec::with_capacity(self.limit.min(6 * self.bytes.len()));
        let read = MultiGzDecoder::new(&self.bytes[..])
            .take(self.limit as u64 + 1)
            .read_to_end(&mut inflated);
        read.map_err(|error| {
            Problem::bad_parameter("body", format!("is not whole gzip data: {error}"))
        })?;
        if inflated.len() > self.limit {
            Err(too_large(self.limit))
        } else {
            Ok(Cow::Owned(inflated))
        }
    }

    /// One field of a submitted form; empty if it is absent.
    pub(super) fn form_field(&self, name: &str) -> Result<String, Problem> {
        let form = self.inflated()?;
        let found = form_urlencoded::parse(&form).find(|(field, _)| field == name);
        Ok(found.map(|(_, value)| value.into_owned()).unwrap_or_default())
    }
}
