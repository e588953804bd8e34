//! What a request may cost. A report's own limits are in `offsetbench_report::limits`.

use std::time::Duration;

pub(crate) const HEADER_BYTES: usize = 32 << 10;
/// Also how long an idle connection stays open.
pub(crate) const HEADER_TIME: Duration = Duration::from_secs(10);
/// For a whole body; and it may not pause for longer than [`HEADER_TIME`].
pub(crate) const BODY_TIME: Duration = Duration::from_secs(30);
/// After its body, if it has one.
pub(crate) const ANSWER_TIME: Duration = Duration::from_secs(10);
pub(crate) const REQUEST_TIME: Duration = BODY_TIME.saturating_add(ANSWER_TIME);
/// A form, or the JSON that asks for a snapshot.
pub(crate) const SMALL_BODY_BYTES: usize = 4 << 10;
/// In memory at one moment.
pub(crate) const BODY_BYTES_IN_ALL: usize = 48 << 20;
pub(crate) const BODY_BYTES_PER_NETWORK: usize = 6 << 20;
pub(crate) const DUMPS_AT_ONCE: usize = 4;
pub(crate) const PER_PAGE: usize = 50;
pub(crate) const MOST_PER_PAGE: usize = 200;
pub(crate) const COMPARED: std::ops::RangeInclusive<usize> = 2..=6;
