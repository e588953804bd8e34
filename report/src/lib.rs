//! The offsetbench report format, and everything derived from a report: CPU names, verdicts,
//! advice and text tables.
//!
//! A [`Report`] holds measurements and raw facts only. [`analysis::Analysis`] reads it once,
//! [`render`] puts that reading into words and tables, and a [`Summary`] is its JSON form. The
//! client and the server both go this way, so they cannot disagree about a verdict. Nothing here
//! does I/O.

#![forbid(unsafe_code)]

mod allocators;
pub mod analysis;
pub mod cpu;
pub mod credential;
mod facts;
mod format;
pub mod glibc;
pub mod limits;
mod names;
mod read;
pub mod render;
pub mod statistics;
mod summary;
mod text;
mod thresholds;
pub mod trial;
mod tuning;
mod units;
mod verdict;

pub use allocators::{ALLOCATORS, Allocator};
pub use facts::{CpuFacts, CpuidLeaf, LibcFacts, Microcode, SystemFacts};
pub use format::{ClientInfo, Counter, FORMAT, METHOD, Point, Report, Skipped, Sweep};
pub use names::{Routine, Suite, Variant};
pub use read::ReportError;
pub use summary::{AdviceSummary, CpuSummary, Summary, SystemSummary};
pub use text::{Text, printable, visible};
pub use thresholds::{Threshold, ThresholdAdvice, ThresholdKind, ThresholdReason, Thresholds};
pub use tuning::{Tuning, TuningLine};
pub use units::{Distance, Rate, Size, SizeRange, Window};
pub use verdict::{Cause, Shoulder, Status, Topic, Verdict, Verdicts};
