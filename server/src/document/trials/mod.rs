//! Trials: one trial's page, its table for a commit message and its CSV, and its run's page.

mod mail;
mod map;
mod page;
mod run;
mod sheet;
mod words;

pub(super) use self::run::of_run;
pub(super) use self::sheet::trial_sheet;
pub(crate) use self::words::{trial_answers, trial_title};
