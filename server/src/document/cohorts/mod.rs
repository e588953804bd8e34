//! The pages of cohorts, and what other pages say of cohorts.

mod builds;
mod duel;
mod known;
mod legends;
mod news;
mod opening;
mod overview;
mod page;
mod suites;
mod verdicts;
mod windows;

pub(crate) use self::builds::BuildLists;
pub(crate) use self::known::{Known, what_is_known};
pub(crate) use self::news::{Position, Standings};
pub(super) use self::verdicts::{verdict_grid, verdict_rows};
pub(crate) use self::windows::offset_table;
