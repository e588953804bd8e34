//! Times libc under two settings, as a short trial, and gives the times as points of a run.

use std::io;

use offsetbench_report::trial::{Case, Function};
use offsetbench_report::{Distance, Point, Routine, Suite, Variant};

use crate::bench::Bench;
use crate::trial::take_brief_rounds;

/// For each case, the point of the first worker and then that of the second. Their samples pair up
/// by round, and `variants` names them.
pub(super) fn points_in_pairs(
    bench: &mut impl Bench,
    function: Function,
    cases: &[Case],
    rounds: usize,
    variants: impl Fn(Case) -> [Variant; 2],
) -> io::Result<Vec<Point>> {
    let mut points = Vec::new();
    for timings in take_brief_rounds(bench, function, cases, rounds)? {
        for (variant, rates) in variants(timings.case).into_iter().zip(timings.rates()) {
            let point = match function {
                Function::Memcpy => Point {
                    src_offset: Some(Distance::ZERO),
                    distance: Some(timings.case.distance),
                    ..Point::new(Suite::MEMCPY, Routine::LIBC, rates)
                },
                Function::Memset => Point::new(Suite::MEMSET, Routine::LIBC_FILL, rates),
            };
            points.push(Point { variant: Some(variant), size: Some(timings.case.size), ..point });
        }
    }
    Ok(points)
}
