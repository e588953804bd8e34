//! Deletions and hides, which must outlast any restore of the database.
//!
//! Each one goes first to a record on the disk of the process that was asked, and then to the
//! database. Every server keeps merging the two, so each record comes to hold them all. The database
//! lists the records. Once restored, it refuses to list runs until each has been merged again.

mod keeper;
mod line;
mod record;
mod set;

pub(crate) use self::keeper::{Keeper, MergeState, RecordFolder, WithdrawalError};
pub(crate) use self::line::log_moderation;
pub(crate) use self::record::RecordOrLog;
pub(crate) use self::set::{Action, Hideable, Moderation, Withdrawals};
