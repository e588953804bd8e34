//! Whether `rep movsb` is safe on each CPU, each picture as a table, and the ratios behind it.

use offsetbench_report::Topic;
use offsetbench_report::analysis::WINNING_MARGIN;
use offsetbench_report::glibc::Way;
use offsetbench_report::render::{Cell, Table};
use offsetbench_report::trial::Function;

use super::words::{cpu_name, fault_name, sizes_name, way_name};
use crate::cohort::{Figure, Identity, PooledCpu, PooledJob, TimedSize};
use crate::document::model::Block;
use crate::document::words::{Statement, counted, family_title};

/// The verdict is a stepping's, so its sizes of L3 share a row.
pub(super) fn safety_table(cpus: &[PooledCpu]) -> Table {
    let is_same = |one: &PooledCpu, next: &PooledCpu| {
        (one.signature, one.platform) == (next.signature, next.platform)
    };
    let row = |same: &[PooledCpu]| {
        let PooledCpu { signature, platform, rep_movsb_window, .. } = &same[0];
        let family = family_title(&signature.family_slug());
        let name = format!("{family} {}, {platform}", signature.title());
        let stepping = Identity::Stepping(*signature);
        let statement = Statement::of_count(rep_movsb_window, Topic::Cpu, &stepping);
        [name, statement.safety(), statement.backing().unwrap_or_default()].map(Cell::text).into()
    };
    Table::new(&["CPU", "Is rep movsb safe?", "Evidence"], cpus.chunk_by(is_same).map(row))
}

/// The picture in words.
pub(super) fn choice_table(cpu: &PooledCpu, job: &PooledJob) -> Block {
    let mut rows = Vec::new();
    for choice in &job.choices {
        let whose = match job.choices.len() {
            1 => String::new(),
            _ => format!(", on {}", counted(choice.machines, "machine")),
        };
        for stretch in &choice.stretches {
            let names: Vec<_> = stretch.fastest.iter().map(|&way| way_name(job.job, way)).collect();
            let tie = if names.len() > 1 { "tie: " } else { "" };
            rows.push(vec![
                Cell::text(format!("{}{whose}", sizes_name(stretch.sizes))),
                Cell::text(way_name(job.job, stretch.taken)),
                Cell::text(stretch.fault.map(fault_name).unwrap_or_default()),
                Cell::text(format!("{tie}{}", names.join(", "))),
            ]);
        }
    }
    let left_out = if job.bars_rep_movsb { "; rep movsb is left out for its window" } else { "" };
    let title = format!("{} on {} ({}{left_out})", job.job.name(), cpu_name(cpu), job.support);
    Block::Folded(title, Table::new(&["sizes", "glibc takes", "fault", "fastest"], rows))
}

/// The speed of each way over the vector loop's, outside every window.
pub(super) fn ratio_table(cpu: &PooledCpu, job: &PooledJob) -> Block {
    let row = |timed: &TimedSize| {
        let mut cells = vec![Cell::text(timed.size.short())];
        for way in [Way::Rep, Way::NonTemporal] {
            let uses = timed.speeds.get(&way).map(|speed| speed.uses);
            cells.extend([0, 1].map(|used| Cell::number(uses.map(|uses| ratio(uses[used])))));
        }
        cells
    };
    let rep = way_name(job.job, Way::Rep);
    let header = ["size", rep, "rep, read", "non-temporal", "NT, read"];
    let what = if job.job == Function::Memcpy { "Copies" } else { "Fills" };
    let title = format!("{what} over the vector loop on {} ({})", cpu_name(cpu), job.support);
    Block::Folded(title, Table::new(&header, job.sizes.iter().map(row)))
}

/// A median does not stand for networks that lie far apart.
fn ratio(Figure { median, low, high, .. }: Figure) -> String {
    if f64::from(high / low) > WINNING_MARGIN.powi(2) {
        format!("{low:.2}..{high:.2}")
    } else {
        format!("{median:.2}")
    }
}
