//! How reports, digests and snapshots are compressed for storage.

mod report;
mod zstd_frame;

pub(crate) use self::report::{is_same_report, pack_report, unpack_report};
pub(crate) use self::zstd_frame::{pack, unpack};
