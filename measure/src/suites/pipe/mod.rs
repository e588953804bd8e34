//! The `pipe` suite: from `write` and `read` to a pipe that copies nothing, in five steps.

mod source;
mod transfer;

use anyhow::{Context, Result};
use offsetbench_report::analysis::{Placement, read_cpu_sweep, read_kernel_sweep};
use offsetbench_report::{Distance, Point, Routine, Size, Suite, Variant};

use self::source::{BUFFER, Source};
use self::transfer::{Drain, PipeTransfer};
use crate::sampling::{ROUNDS, interleave};
use crate::session::{Session, skip};

pub(super) const NAME: &str = "pipe";
const SUITE: Suite = Suite::new(NAME);
const HUGE_PAGES: Routine = Routine::new("huge_pages");

struct PipeStep<'a> {
    routine: Routine,
    variant: Option<Variant>,
    transfer: PipeTransfer<'a>,
}

pub(super) fn run(session: &mut Session<'_>) -> Result<()> {
    let writer_cpu =
        session.cores.partner.context("it needs two CPUs, and this process may use one")?;
    let report = &mut *session.report;
    let sweep = read_kernel_sweep(report).or_else(|| read_cpu_sweep(report));
    let distances =
        [Placement::Slow, Placement::Ordinary].map(|placement| placement.distance(sweep.as_ref()));

    let (small, huge) = (Source::on_small_pages()?, Source::on_huge_pages()?);
    report.system.huge_pages_granted = Some(huge.is_some());
    if huge.is_none() {
        skip(report, SUITE, Some(HUGE_PAGES), "the kernel granted no transparent huge page");
    }

    let mut steps = steps(writer_cpu, distances, small.bytes(), huge.as_ref().map(Source::bytes));
    let mut refused = Vec::new();
    steps.retain(|step| {
        if !refused.contains(&step.routine)
            && let Err(error) = step.transfer.check()
        {
            skip(report, SUITE, Some(step.routine.clone()), &error.to_string());
            refused.push(step.routine.clone());
        }
        !refused.contains(&step.routine)
    });

    let samples = interleave(&steps, ROUNDS, |step, round| {
        session.progress.at((100 * round / ROUNDS) as u64, "pipes");
        step.transfer.sample()
    })?;
    for (step, rates) in steps.into_iter().zip(samples) {
        let mut point = Point::new(SUITE, step.routine, rates);
        (point.variant, point.size) = (step.variant, Some(Size(BUFFER as u64)));
        if let Drain::Read { buffer_offset } = step.transfer.drain {
            point.distance = Some(buffer_offset);
        }
        report.points.push(point);
    }
    Ok(())
}

fn steps<'a>(
    writer_cpu: usize,
    distances: [Distance; 2],
    small: &'a [u8],
    huge: Option<&'a [u8]>,
) -> Vec<PipeStep<'a>> {
    let spliced = PipeTransfer {
        writer_cpu,
        source: small,
        vmsplice: true,
        drain: Drain::Splice,
        busy_poll: false,
    };
    let step = |routine, transfer| PipeStep { routine, variant: None, transfer };
    let mut steps = Vec::new();
    for (name, vmsplice) in [("write_read", false), ("vmsplice", true)] {
        let reading = |buffer_offset| PipeTransfer {
            vmsplice,
            drain: Drain::Read { buffer_offset },
            ..spliced
        };
        steps.extend(distances.map(|distance| step(Routine::new(name), reading(distance))));
    }
    steps.push(step(Routine::new("splice"), spliced));
    steps.extend(huge.map(|source| step(HUGE_PAGES, PipeTransfer { source, ..spliced })));
    steps.push(PipeStep {
        variant: huge.is_none().then_some(Variant::new("small_pages")),
        ..step(
            Routine::new("busy_poll"),
            PipeTransfer { source: huge.unwrap_or(small), busy_poll: true, ..spliced },
        )
    });
    steps
}
