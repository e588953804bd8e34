//! Counting and wording, from reports to documents, without HTTP or a database.

mod builds;
mod charts;
mod sample;
mod updates;

pub(crate) use self::sample::{Sample, cpu, family, has};
