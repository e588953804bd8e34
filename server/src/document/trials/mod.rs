//! Trials: one trial's page, its table for a commit message and its CSV, the list of trials, and
//! the trial on its run's page.

mod list;
mod mail;
mod map;
mod page;
mod run;
mod sheet;
mod words;

pub(crate) use self::list::ListedTrial;
pub(super) use self::run::of_run;
pub(super) use self::sheet::trial_sheet;
