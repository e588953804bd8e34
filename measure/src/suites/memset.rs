//! The `memset` suite: `rep stosb`, vector and non-temporal stores, and libc, at every size.

use std::io;

use anyhow::{Context, Result, ensure};
use offsetbench_report::{Report, Routine, Size, Suite};

use super::crossovers::{CrossoverPlan, is_emulated};
use crate::bench::{Bench, RealBench};
use crate::host::{self, STATIC_BUILD};
use crate::sampling::ROUNDS;
use crate::session::{Session, skip};

const LARGEST: Size = Size::mib(64);

pub(super) fn run(session: &mut Session<'_>) -> Result<()> {
    ensure!(!is_emulated(session.report), "not under an emulator");
    let largest = host::largest_pair_of_buffers(LARGEST);
    let mut bench =
        RealBench::for_fills(session.timer, largest).context("no memory for the buffer")?;
    Ok(measure(&mut bench, session.report, |percent| session.progress.at(percent, "fills"))?)
}

pub(super) fn measure(
    bench: &mut impl Bench,
    report: &mut Report,
    progress: impl Fn(u64),
) -> io::Result<()> {
    if !bench.has_libc() {
        skip(report, Suite::MEMSET, Some(Routine::LIBC_FILL), STATIC_BUILD);
    }
    if bench.largest() < LARGEST {
        let reason = format!("sizes above {} do not fit in the memory available", bench.largest());
        skip(report, Suite::MEMSET, None, &reason);
    }
    let mut plan = CrossoverPlan::new(Suite::MEMSET, report);
    plan.add_fills(bench.largest(), bench.has_libc());
    let sample = |case: &_, round| bench.sample(case, round);
    report.points.extend(plan.measure(sample, |round| progress((100 * round / ROUNDS) as u64))?);
    Ok(())
}
