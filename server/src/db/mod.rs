//! All the SQL.

mod backups;
mod changes;
mod copies;
mod deleting;
mod derived;
mod error;
mod history;
mod limits;
mod locks;
mod moderation;
mod news;
mod opening;
mod pool;
mod reading;
mod recent;
mod run_numbers;
mod snapshots;
mod withdrawals;
mod withdrawing;
mod writing;

pub(crate) use self::backups::{Surroundings, own_names, prepare_schema, surroundings};
pub(crate) use self::changes::{Changes, LogPosition};
pub(crate) use self::error::DbError;
pub(crate) use self::history::LinkedRun;
pub(crate) use self::news::{FeedEntry, NewFeedEntry};
pub(crate) use self::opening::DbState;
pub(crate) use self::pool::{Db, is_blank};
pub(crate) use self::reading::{Absent, PublicRun, StoredSummary};
pub(crate) use self::recent::RecentRun;
pub(crate) use self::snapshots::{NewSnapshot, OldSnapshot, SnapshotOrigin};
pub(crate) use self::withdrawals::{Action, Hideable, Moderation, Withdrawals};
pub(crate) use self::withdrawing::{Applied, Withdrawing};
pub(crate) use self::writing::{NewRun, Sender, Stored};
