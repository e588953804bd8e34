//! The `large-copy` suite: what a change to glibc's non-temporal loop would gain and lose. It times
//! each way at the sizes where the newest glibc uses that loop, into touched and fresh pages.

use std::io;

use anyhow::{Context, Result, ensure};
use offsetbench_report::glibc::{Hardware, Release};
use offsetbench_report::{Distance, Report, Size, Suite, ThresholdKind};

use super::crossovers::is_emulated;
use crate::bench::{Bench, Copier, Mode, RealBench, TimedCase, points};
use crate::host;
use crate::session::Session;

/// Exceeded only on a CPU whose threshold lies above it.
const USUAL_LARGEST: Size = Size::mib(64);
/// Bounds for the threshold, since a hypervisor can claim any cache.
const SMALLEST: Size = Size::mib(4);
const LARGEST: Size = Size::mib(256);
/// The same on every CPU, so that those without a window show what a change would cost them. On
/// Zen 3, 16 is in the window where glibc takes four pages, and 320 where it takes two.
const DISTANCES: [i64; 4] = [0, 16, 320, 2064];
const ROUNDS: usize = 5;

const COPIERS: [Copier; 5] = [
    Copier::Vector,
    Copier::RepMovsb,
    Copier::NonTemporal,
    Copier::NonTemporal2Pages,
    Copier::NonTemporal4Pages,
];
const FILLERS: [Copier; 3] = [Copier::VectorFill, Copier::RepStosb, Copier::NonTemporalFill];

pub(super) fn run(session: &mut Session<'_>) -> Result<()> {
    ensure!(!is_emulated(session.report), "not under an emulator");
    let smallest = first_size(session.report);
    // A fresh destination comes on top of the two touched buffers.
    let room = host::largest_pair_of_buffers(Size(2 * smallest.max(USUAL_LARGEST).0));
    let largest = Size(room.0 / 2);
    ensure!(smallest <= largest, "copies of {smallest} do not fit in the memory available");
    let mut bench = RealBench::new(session.timer, largest).context("no memory for the buffers")?;
    let progress = session.progress;
    Ok(measure(&mut bench, session.report, |percent, doing| progress.at(percent, doing))?)
}

pub(super) fn measure(
    bench: &mut impl Bench,
    report: &mut Report,
    progress: impl Fn(u64, &str),
) -> io::Result<()> {
    let largest = bench.largest();
    for power in first_size(report).0.ilog2()..=largest.0.ilog2() {
        let size = Size(1 << power);
        progress(50 * size.0 / largest.0, &format!("copies and fills of {size}"));
        let mut heats: Vec<_> =
            DISTANCES.map(|bytes| (&COPIERS[..], Distance::wrapping(bytes), Mode::Repeated)).into();
        // Two large blocks from `malloc` lie at distance 0.
        heats.push((&COPIERS, Distance::ZERO, Mode::Fresh));
        heats
            .extend([Mode::Repeated, Mode::Fresh].map(|mode| (&FILLERS[..], Distance::ZERO, mode)));
        for (copiers, distance, mode) in heats {
            let case =
                |&copier: &Copier| TimedCase { mode, ..TimedCase::new(copier, size, distance) };
            let cases: Vec<_> = copiers.iter().map(case).collect();
            for (copier, mut point) in copiers.iter().zip(points(bench, &cases, ROUNDS)?) {
                point.suite = Suite::LARGE_COPY;
                if copier.fills() {
                    (point.src_offset, point.distance) = (None, None);
                }
                report.points.push(point);
            }
        }
    }
    Ok(())
}

/// The first power of two that the newest glibc would copy with non-temporal stores here.
fn first_size(report: &Report) -> Size {
    let defaults = Release::NEWEST.defaults(&Hardware::of(&report.cpu));
    let threshold = defaults.and_then(|defaults| defaults.threshold(ThresholdKind::NonTemporal));
    let first = threshold.map_or(USUAL_LARGEST, |size| Size((size.0 + 1).next_power_of_two()));
    first.clamp(SMALLEST, LARGEST)
}
