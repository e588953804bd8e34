//! The offsetbench report format, and everything derived from a report: CPU names, verdicts,
//! advice and text tables.
//!
//! A [`Report`] holds measurements and raw facts only. The client and the server both call
//! [`Summary::of`], so they cannot disagree about a verdict. Nothing here does I/O.

#![forbid(unsafe_code)]

pub mod analysis;
pub mod cpu;
mod facts;
mod format;
pub mod limits;
mod names;
mod read;
pub mod render;
mod summary;
mod text;
mod units;

pub use facts::{CpuFacts, CpuidLeaf, LibcFacts, Microcode, SystemFacts};
pub use format::{ClientInfo, Counter, FORMAT, METHOD, Point, Report, Skipped, Sweep};
pub use names::{Routine, Suite, Variant};
pub use read::ReportError;
pub use summary::{CpuSummary, Question, Status, Summary, Verdict, Verdicts};
pub use text::{Text, printable};
pub use units::{Distance, Rate, Size, SizeRange, Window};
