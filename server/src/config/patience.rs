//! How long this process waits for a visitor or for the database. `--patience` sets them together.

use std::sync::OnceLock;
use std::time::Duration;

pub(crate) const USUAL_SECONDS: u64 = 10;

/// A process has one. Keeping it here spares every socket, query and template a field for it.
static PATIENCE: OnceLock<Duration> = OnceLock::new();

/// Before anything waits.
pub(crate) fn establish(patience: Duration) {
    PATIENCE.get_or_init(|| patience);
}

/// For a request's headers, on an idle connection, and through a pause in a body.
pub(crate) fn for_headers() -> Duration {
    PATIENCE.get().copied().unwrap_or(Duration::from_secs(USUAL_SECONDS))
}

pub(crate) fn for_body() -> Duration {
    3 * for_headers()
}

/// How far a reader may fall behind the slowest allowed rate.
pub(crate) fn for_reader() -> Duration {
    2 * for_headers()
}

/// For a query that every page waits for.
pub(crate) fn for_query() -> Duration {
    for_headers() / 2
}
