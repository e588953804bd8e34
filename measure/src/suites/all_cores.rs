//! The `all-cores` suite: the crossovers again, while every allowed core copies.

use anyhow::{Context, Result, ensure};
use offsetbench_report::{Size, Suite};

use super::crossovers::CrossoverPlan;
use crate::bench::with_crowd;
use crate::host;
use crate::sampling::ROUNDS;
use crate::session::Session;

/// The threads' largest copies add up to this, as long as each gets at least [`FAIR_SHARE`].
const TOGETHER: Size = Size::mib(64);
/// More than one thread's share of L3 on a chip with many cores.
const FAIR_SHARE: Size = Size::mib(8);
const LEAST_USEFUL: Size = Size::mib(1);

pub(super) fn run(session: &mut Session<'_>) -> Result<()> {
    let cores = session.cores;
    let others: Vec<_> = cores.allowed.iter().copied().filter(|&cpu| cpu != cores.pinned).collect();
    ensure!(!others.is_empty(), "it needs two CPUs, and this process may use one");

    let shares = cores.allowed.len().next_power_of_two() as u64;
    let together = host::largest_pair_of_buffers(TOGETHER.max(Size(FAIR_SHARE.0 * shares)));
    let largest = Size(together.0 / shares);
    ensure!(largest >= LEAST_USEFUL, "there is too little memory for every core's buffers");

    let mut plan = CrossoverPlan::new(Suite::ALL_CORES, session.report);
    plan.add_copies(largest);
    plan.add_fills(largest, false);
    let progress = |round| session.progress.at((100 * round / ROUNDS) as u64, "every core at once");
    let points =
        with_crowd(&others, session.timer, largest, |sample| plan.measure(sample, progress));
    session.report.points.extend(points.context("cannot keep the other cores copying")?);
    session.report.system.copying_threads = Some(cores.allowed.len() as u32);
    Ok(())
}
