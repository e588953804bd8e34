//! How much of a swept `read()` is the call and how much the copy.
//!
//! A tracer or a sandbox can make the call many times dearer than the copy. A window in the copy
//! then hardly shows in the sweep.

use super::judged::JudgedSweep;
use crate::format::{Point, Report};
use crate::names::{Routine, Suite};
use crate::units::{Rate, Size};

/// The share of a read's time that is not copying, from 0 to 1. It is 0 without evidence.
pub(crate) fn call_share(report: &Report, sweep: &JudgedSweep<'_>) -> f64 {
    let Some(size) = sweep.size else { return 0.0 };
    let usual = sweep.reading.usual;
    let points = || report.points.iter().filter(|point| point.suite == Suite::OFFSET_READ);

    // A read that copies next to nothing takes as long as the call itself.
    let empty_read = points().find(|point| point.routine == Routine::READ_CALL);
    let by_empty_read = empty_read.and_then(|point| {
        Some(microseconds(point.size?, point.rate()) / microseconds(size, usual))
    });

    // A far larger read pays for the call only once. It copies from memory and not from the cache,
    // so it is slower than the sweep's own copy, and this estimate errs low.
    let is_large_read = |point: &&Point| {
        point.routine == Routine::READ && point.variant.is_none() && point.size > Some(size)
    };
    let bulk_rate = points().filter(is_large_read).map(Point::rate).max();
    let by_large_read = bulk_rate.map(|bulk_rate| 1.0 - usual.over(bulk_rate));

    by_empty_read.into_iter().chain(by_large_read).fold(0.0, f64::max).min(1.0)
}

fn microseconds(size: Size, rate: Rate) -> f64 {
    size.0 as f64 / f64::from(rate.0)
}
