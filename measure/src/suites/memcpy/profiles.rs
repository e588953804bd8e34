//! Other sizes and instructions, over a coarser set of distances than a sweep's.

use std::collections::BTreeSet;
use std::io;

use offsetbench_report::analysis::SweepReading;
use offsetbench_report::{Distance, Report, Size};

use crate::bench::{Bench, Copier, TimedCase, points};

const ROUNDS: usize = 5;
const ROUNDS_FROM_1_MIB: usize = 3;
/// Routine, size and the source's offset in its page.
const PROFILES: [(Copier, Size, i64); 6] = [
    (Copier::RepMovsb, Size(2113), 0),
    (Copier::RepMovsb, Size::kib(64), 0),
    (Copier::RepMovsb, Size::mib(1), 0),
    (Copier::RepMovsb, Size::kib(4), 13),
    (Copier::RepMovsq, Size::kib(4), 0),
    (Copier::MovqLoop, Size::kib(4), 0),
];
/// More windows than this would make the run long and the report large.
const MOST_WINDOWS: usize = 4;

pub(super) fn add(
    bench: &mut impl Bench,
    report: &mut Report,
    sweep: Option<&SweepReading>,
) -> io::Result<()> {
    let distances = distances(sweep);
    for (copier, size, src_offset) in PROFILES {
        let case = |&distance| TimedCase {
            src_offset: Distance::wrapping(src_offset),
            // The cases of a round share their buffers, and a slow warm-up of this size is costly.
            warm_up: size < Size::mib(1),
            ..TimedCase::new(copier, size, distance)
        };
        let rounds = if size < Size::mib(1) { ROUNDS } else { ROUNDS_FROM_1_MIB };
        report.points.extend(points(
            bench,
            &distances.iter().map(case).collect::<Vec<_>>(),
            rounds,
        )?);
    }
    Ok(())
}

/// Dense near 0 and near the edges of windows, and strided elsewhere.
fn distances(sweep: Option<&SweepReading>) -> BTreeSet<Distance> {
    let near_zero =
        (-4..=36).chain((40..=60).step_by(4)).chain(62..=66).chain([72, 96, 127, 128, 129]);
    let strided = (208..4096).step_by(128);
    let mut distances: BTreeSet<_> = near_zero.chain(strided).map(Distance::wrapping).collect();
    for slow in sweep.iter().flat_map(|sweep| &sweep.windows).take(MOST_WINDOWS) {
        distances
            .extend((-4..=4).flat_map(|step| [slow.window.0.plus(step), slow.window.1.plus(step)]));
        distances.extend(slow.window.distances().step_by(slow.window.width().div_ceil(8)));
    }
    distances
}
