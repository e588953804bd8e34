//! Snapshots of formats 2 and 3 hold a page's finished sentences, tables and charts. No later change
//! to a rule or to its wording can reach them. Format 3 has more kinds of blocks.

mod reading;
mod stored;
mod writing;

pub(super) use self::reading::open;
pub(crate) use self::writing::encode;
