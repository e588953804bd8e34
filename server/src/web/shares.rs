//! What one network may hold at a moment.

use axum::body::{Body, Bytes, HttpBody};
use axum::response::Response;

use super::error::Problem;
use super::limits::{
    ANSWER_BYTES_IN_ALL, ANSWER_BYTES_PER_NETWORK, BODY_BYTES_IN_ALL, BODY_BYTES_PER_NETWORK,
    CONNECTIONS_PER_NETWORK, DUMPS_IN_ALL, DUMPS_PER_NETWORK, REQUESTS_PER_NETWORK,
};
use crate::visitor::quota::{Charge, Quota};
use crate::visitor::secrets::Network;

/// Smaller answers fit into the kernel's buffer, so they never wait for their reader.
const SMALL_ANSWER_BYTES: u64 = 32 << 10;

/// Marks an answer whose bytes are in memory anyway, such as a client build.
#[derive(Clone)]
pub(super) struct AlwaysInMemory;

pub(crate) struct Shares {
    pub(crate) connections: Quota,
    pub(super) requests: Quota,
    pub(super) bodies: Quota,
    pub(super) dumps: Quota,
    answers: Quota,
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

impl Shares {
    pub(super) fn new() -> Self {
        Self {
            connections: Quota::new("connections open", CONNECTIONS_PER_NETWORK, usize::MAX),
            requests: Quota::new("requests under way", REQUESTS_PER_NETWORK, usize::MAX),
            bodies: Quota::new("bytes arriving at once", BODY_BYTES_PER_NETWORK, BODY_BYTES_IN_ALL),
            dumps: Quota::new("dumps being downloaded", DUMPS_PER_NETWORK, DUMPS_IN_ALL),
            answers: Quota::new("unread bytes", ANSWER_BYTES_PER_NETWORK, ANSWER_BYTES_IN_ALL),
        }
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
        // However large it is, one answer on its own is allowed.
        let charge = self.answers.take(network, bytes.len().min(ANSWER_BYTES_PER_NETWORK))?;
        let charged = Bytes::from_owner(Charged { bytes, _charge: charge });
        Ok(Response::from_parts(parts, Body::from(charged)))
    }
}
