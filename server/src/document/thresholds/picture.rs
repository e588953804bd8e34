//! One CPU's picture of glibc's choices above the fastest ways.

use offsetbench_report::Size;
use offsetbench_report::glibc::Release;

use super::words::{cpu_name, fault_name};
use crate::chart::{Chart, Lane, Lanes, choice_chart};
use crate::cohort::{Choice, PooledCpu, PooledJob};

const LEFT_OUT: &str = "rep movsb has a slow window here, so it is left out of the ranking.";

pub(super) fn picture(cpu: &PooledCpu, glibc: Release) -> Chart {
    let cache = cpu.l3.map(|size| format!("-{}", size.short())).unwrap_or_default();
    let name = format!("choices-{}-{}{cache}", cpu.signature, cpu.platform.key()).to_lowercase();
    let title = format!("{}: glibc {glibc}", cpu_name(cpu));
    let functions: Vec<_> = cpu.jobs.iter().map(lanes).collect();
    let behind = |job: &PooledJob| format!("{}: {}.", job.job.name(), job.support);
    let mut chart = choice_chart(&name, &title, &functions, &remarks(cpu, glibc));
    chart.notes.extend(cpu.jobs.iter().map(behind));
    chart
}

fn remarks(cpu: &PooledCpu, glibc: Release) -> Vec<String> {
    let mut remarks = Vec::new();
    if cpu.jobs.iter().any(|job| job.bars_rep_movsb) {
        remarks.push(LEFT_OUT.into());
    }
    if cpu.jobs.iter().all(|job| job.choices.is_empty()) {
        remarks.push(format!("The defaults of glibc {glibc} are not known for this CPU."));
    }
    remarks
}

fn lanes(job: &PooledJob) -> Lanes {
    let mut lanes: Vec<_> = job.choices.iter().map(|choice| glibc_lane(job, choice)).collect();
    let mut ways = Vec::new();
    for alike in job.sizes.chunk_by(|one, next| one.sole_fastest() == next.sole_fastest()) {
        let end = end_after(job, alike[alike.len() - 1].size);
        ways.push((alike[0].size, end, alike[0].sole_fastest()));
    }
    lanes.push(Lane { label: "fastest", caption: None, ways, faults: Vec::new() });
    Lanes { function: job.job.name(), lanes }
}

fn glibc_lane(job: &PooledJob, choice: &Choice) -> Lane {
    let ends = choice.ways.iter().skip(1).map(|&(start, _)| start).chain([Size::NEVER]);
    let ways = choice.ways.iter().zip(ends).map(|(&(start, way), end)| (start, end, Some(way)));
    let faults = choice
        .faults()
        .into_iter()
        .map(|(sizes, _, fault)| (sizes.first(), end_after(job, sizes.last()), fault_name(fault)));
    let firmware = if choice.has_erms { "" } else { ", without ERMS" };
    let whose = format!("on {} of {} machines{firmware}", choice.machines, job.support.machines);
    Lane {
        label: "glibc",
        caption: (job.choices.len() > 1).then_some(whose),
        ways: ways.collect(),
        faults: faults.collect(),
    }
}

/// A timed size stands for the sizes up to the next one.
fn end_after(job: &PooledJob, size: Size) -> Size {
    let next = job.sizes.iter().map(|timed| timed.size).find(|&next| next > size);
    next.unwrap_or(Size(2 * size.0))
}
