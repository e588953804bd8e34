//! What a request may cost. A report's own limits are in `offsetbench_report::limits`, and how long
//! a visitor may take is in `config::patience`.

use std::time::Duration;

use crate::lookup::{PASTE_BYTES, PASTE_LINES};

/// The request line and the headers together.
pub(crate) const HEADER_BYTES: usize = 32 << 10;
/// After its body, if it has one.
pub(crate) const ANSWER_TIME: Duration = Duration::from_secs(10);
/// A form, or the JSON that asks for a snapshot.
pub(crate) const SMALL_BODY_BYTES: usize = 4 << 10;
/// The largest paste, as a browser sends it: any byte may become three, and each line gains a
/// carriage return.
pub(crate) const PASTE_FORM_BYTES: usize = "q=".len() + 3 * (PASTE_BYTES + PASTE_LINES);
/// In memory at one moment.
pub(crate) const BODY_BYTES_IN_ALL: usize = 48 << 20;
pub(crate) const BODY_BYTES_PER_NETWORK: usize = 7 << 20;
/// Of answers that wait for their readers.
pub(crate) const ANSWER_BYTES_IN_ALL: usize = 96 << 20;
pub(crate) const ANSWER_BYTES_PER_NETWORK: usize = 16 << 20;
/// Bytes a second. A reader that falls too far behind this rate is cut off.
pub(crate) const SLOWEST_READ_RATE: usize = 16 << 10;
/// A trusted proxy has no such limit.
pub(crate) const CONNECTIONS_PER_NETWORK: usize = 256;
/// Under way at one moment, which also bounds a network behind a trusted proxy.
pub(crate) const REQUESTS_PER_NETWORK: usize = 256;
pub(crate) const DUMPS_IN_ALL: usize = 8;
pub(crate) const DUMPS_PER_NETWORK: usize = 2;
/// Each row of a run's CSV repeats its names, so a small report could give hundreds of megabytes.
pub(crate) const RUN_CSV_BYTES: usize = 8 << 20;
pub(crate) const PER_PAGE: usize = 50;
pub(crate) const MOST_PER_PAGE: usize = 200;
pub(crate) const COMPARED: std::ops::RangeInclusive<usize> = 2..=6;
