//! What the measurements say of a named glibc's defaults: `/thresholds`, a family's case, and the
//! part of both that the pages of a family and a stepping repeat.

mod case;
mod csv;
mod evidence;
mod page;
mod picture;
mod statements;
mod words;

pub(super) use self::csv::sheet;
