//! Moves within one buffer, a few bytes up and down.

use std::io;

use offsetbench_report::{Distance, Report, Size};

use crate::measure::bench::{Bench, Copier, Mode, TimedCase, points};

const SIZE: Size = Size::kib(16);
/// Intel's slow case has the destination 1 to 63 bytes below the source.
const SHIFTS: [i8; 10] = [-128, -64, -63, -32, -8, -1, 1, 8, 32, 64];
const ROUNDS: usize = 5;

pub(super) fn add(bench: &mut impl Bench, report: &mut Report) -> io::Result<()> {
    let mut cases = Vec::new();
    for shift in SHIFTS {
        let mut copiers = vec![Copier::Vector];
        copiers.extend((shift < 0).then_some(Copier::RepMovsb));
        copiers.extend(bench.has_libc().then_some(Copier::Libc));
        cases.extend(copiers.into_iter().map(|copier| TimedCase {
            mode: Mode::Overlapping { shift },
            // The lower of the two ranges starts a page.
            src_offset: Distance::wrapping(-i64::from(shift.min(0))),
            ..TimedCase::new(copier, SIZE, Distance::wrapping(shift.into()))
        }));
    }
    report.points.extend(points(bench, &cases, ROUNDS)?);
    Ok(())
}
