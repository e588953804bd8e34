//! What one network may hold at a moment, and what it is told when it wants more.

use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use axum::response::Response;

use super::error::Problem;
use super::limits;
use crate::visitor::quota::{Charge, Exhausted, Quota};
use crate::visitor::secrets::Network;

/// Smaller answers fit into the kernel's buffer, so they never wait for their reader.
const SMALL_ANSWER_BYTES: u64 = 32 << 10;

/// Marks an answer whose bytes are in memory anyway, such as a client build.
#[derive(Clone)]
pub(super) struct AlwaysInMemory;

pub(super) struct Shares {
    requests: Quota,
    bodies: Quota,
    answers: Quota,
    dumps: Quota,
}

/// An answer's bytes, which are charged for until the last of them has been written.
struct Charged {
    bytes: Bytes,
    _charge: Charge,
}

impl AsRef<[u8]> for Charged {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// The memory that one request's body holds.
pub(super) struct BodyMemory(Charge);

impl Shares {
    pub(super) fn new() -> Self {
        Self {
            requests: Quota::per_network(limits::REQUESTS_PER_NETWORK),
            bodies: Quota::new(limits::BODY_BYTES_PER_NETWORK, limits::BODY_BYTES_IN_ALL),
            answers: Quota::new(limits::ANSWER_BYTES_PER_NETWORK, limits::ANSWER_BYTES_IN_ALL),
            dumps: Quota::new(limits::DUMPS_PER_NETWORK, limits::DUMPS_IN_ALL),
        }
    }

    pub(super) fn request(&self, network: Network) -> Result<Charge, Problem> {
        let most = limits::REQUESTS_PER_NETWORK;
        let refusal = |_| too_many(format!("has the limit of {most} requests under way"));
        self.requests.take(network, 1).map_err(refusal)
    }

    pub(super) fn body(&self, network: Network) -> BodyMemory {
        BodyMemory(self.bodies.open(network))
    }

    pub(super) fn dump(&self, network: Network) -> Result<Charge, Problem> {
        let most = limits::DUMPS_PER_NETWORK;
        let refusal = |exhausted| match exhausted {
            Exhausted::Share => {
                too_many(format!("is downloading the limit of {most} dumps at once"))
            }
            Exhausted::Whole => Problem::unavailable("too many dumps are being downloaded"),
        };
        self.dumps.take(network, 1).map_err(|exhausted| refusal(exhausted).retry_after(60))
    }

    /// A large answer stays in memory for as long as its reader takes, even after the cache has
    /// dropped it.
    pub(super) async fn answer(
        &self,
        network: Network,
        response: Response,
    ) -> Result<Response, Problem> {
        let is_large = response.size_hint().exact().is_some_and(|size| size > SMALL_ANSWER_BYTES);
        if !is_large || response.extensions().get::<AlwaysInMemory>().is_some() {
            return Ok(response);
        }
        let (parts, body) = response.into_parts();
        let bytes = axum::body::to_bytes(body, usize::MAX).await.map_err(Problem::internal)?;
        let most = limits::ANSWER_BYTES_PER_NETWORK;
        let refusal = |exhausted| match exhausted {
            Exhausted::Share => {
                too_many(format!("has the limit of {most} bytes waiting to be read"))
            }
            Exhausted::Whole => Problem::unavailable("too many answers are waiting to be read"),
        };
        // However large it is, one answer on its own is allowed.
        let charge = self.answers.take(network, bytes.len().min(most)).map_err(refusal)?;
        let charged = Bytes::from_owner(Charged { bytes, _charge: charge });
        Ok(Response::from_parts(parts, Body::from(charged)))
    }
}

impl BodyMemory {
    pub(super) fn add(&mut self, bytes: usize) -> Result<(), Problem> {
        let most = limits::BODY_BYTES_PER_NETWORK;
        self.0.add(bytes).map_err(|exhausted| match exhausted {
            Exhausted::Share => {
                too_many(format!("is sending more than the limit of {most} bytes at once"))
            }
            Exhausted::Whole => Problem::unavailable("too many uploads are arriving at once"),
        })
    }
}

fn too_many(what_it_does: String) -> Problem {
    Problem::new(StatusCode::TOO_MANY_REQUESTS, format!("your network {what_it_does}"))
        .retry_after(5)
}
