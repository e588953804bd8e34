//! Counting and wording, from reports to documents, without HTTP or a database.

mod agreement;
mod builds;
mod case;
mod charts;
mod mixed;
mod novelties;
mod openings;
mod real;
mod rules;
mod sample;
mod thresholds;
mod trials;
mod updates;

pub(crate) use self::sample::{Sample, cpu, family, has, only};
