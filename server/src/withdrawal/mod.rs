//! Deletions and hides, which must outlast any restore of the database.
//!
//! Three promises hold:
//! - A withdrawal is acknowledged only once it is on disk, in this server's record.
//! - After a dump is restored, the site is closed until a record has been merged into it.
//! - Nothing else closes the site.
//!
//! Every server keeps merging its record with the database, so each record comes to hold everything.

mod keeper;
mod line;
mod record;
#[cfg(test)]
mod tests;

pub(crate) use self::keeper::{Keeper, WithdrawalError};
pub(crate) use self::record::{holds_a_record, prepare_folder};
