//! The page of one run.

mod charts;
mod context;
mod csv;
mod evidence;
mod glibc;
mod history;
mod opening;
mod page;
mod repeat;
mod tables;

pub(crate) use self::context::{OtherRun, RunContext};
pub(crate) use self::csv::write_run_csv;
