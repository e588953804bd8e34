//! The pages of cohorts, and what other pages say of cohorts.

mod builds;
mod charts;
mod known;
mod legends;
mod news;
mod opening;
mod overview;
mod page;
mod verdicts;

pub(crate) use self::builds::BuildLists;
pub(crate) use self::charts::offset_table;
pub(crate) use self::known::{Known, what_is_known};
pub(crate) use self::news::{Position, Standings};
pub(super) use self::verdicts::{verdict_grid, verdict_rows};
