//! What one page shows: its cohorts, their counts and their curves.

mod plan;
mod renaming;
mod selection;
mod subject;

pub(crate) use self::plan::{Plan, Survey};
pub(crate) use self::renaming::Succession;
pub(crate) use self::subject::{Member, Subject};
