//! The figures behind the verdicts.

use offsetbench_report::analysis::{Analysis, JudgedSweep};
use offsetbench_report::render::{self, Table};
use offsetbench_report::{Skipped, visible};

use super::opening::advice_lines;
use super::parts::titled;
use crate::terminal::layout::{hanging, paragraph};
use crate::terminal::plot::plot;
use crate::terminal::style::Style;

const PLOT_ROWS: usize = 5;

/// One string a section. What the run did not measure has none.
pub(super) fn evidence(analysis: &Analysis<'_>, style: Style) -> Vec<String> {
    let report = analysis.report;
    let mut sections = Vec::new();
    let mut add = |title: &str, body: String| {
        if !body.is_empty() {
            sections.push(titled(title, &body, style));
        }
    };
    add(&brand(analysis), paragraph(&machine(analysis)));
    if let Some(sweep) = &analysis.cpu_sweep {
        add(&plot_title("rep movsb", sweep), plot(sweep.rates, &sweep.reading, PLOT_ROWS, style));
    }
    add("One large read() from the page cache", table(&render::large_read_table(report)));
    add("Events during that read", table(&render::counter_table(report)));

    let large_copy = &analysis.large_copy;
    if let Some(sweep) = &large_copy.sweep {
        let mut body = plot(sweep.rates, &sweep.reading, PLOT_ROWS, style);
        if let Some(confirmation) = &large_copy.confirmation {
            body += &paragraph(&render::confirmation_sentence(confirmation));
        }
        add(&plot_title("libc's non-temporal loop", sweep), body);
    }
    add("Our own non-temporal loops, in GB/s", table(&render::loop_table(&large_copy.loops)));
    add("glibc's thresholds, in bytes", thresholds(analysis, style));
    for (suite, points) in render::other_suites(report) {
        add(&format!("The {suite} suite"), table(&render::point_table(&points)));
    }
    add("Left out", report.skipped.iter().map(skipped_line).collect());
    sections
}

pub(super) fn brand(analysis: &Analysis<'_>) -> String {
    visible(analysis.cpu.brand.as_deref().unwrap_or("Unnamed CPU")).into_owned()
}

pub(super) fn machine(analysis: &Analysis<'_>) -> String {
    let (cpu, system) = (&analysis.cpu, &analysis.report.system);
    let details = [
        cpu.names().microarchitecture.map(Into::into),
        Some(cpu.title()),
        cpu.core_kind.map(|kind| format!("{kind} core")),
        cpu.microcode.map(|level| format!("microcode {level}")),
        Some(cpu.platform.to_string()),
        system.libc.as_ref().and_then(|libc| libc.build()),
        system.kernel.as_ref().map(|kernel| format!("Linux {kernel}")),
    ];
    details.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn plot_title(routine: &str, sweep: &JudgedSweep<'_>) -> String {
    match sweep.size {
        Some(size) => format!("{routine}, {size} copies: GB/s by distance"),
        None => format!("{routine}: GB/s by distance"),
    }
}

/// Empty for a table without rows.
fn table(table: &Table) -> String {
    if table.rows.is_empty() { String::new() } else { table.to_text() }
}

fn thresholds(analysis: &Analysis<'_>, style: Style) -> String {
    let notes = render::threshold_notes(&analysis.thresholds);
    let notes: String = notes.iter().map(|note| hanging("- ", 2, note)).collect();
    let line = render::tuning_advice(analysis).map(|advice| advice_lines(&advice, style));
    table(&render::threshold_table(&analysis.thresholds)) + &notes + &line.unwrap_or_default()
}

fn skipped_line(skipped: &Skipped) -> String {
    let Skipped { suite, reason, .. } = skipped;
    let line = match &skipped.routine {
        Some(routine) => format!("{suite}, {routine}: {reason}"),
        None => format!("{suite}: {reason}"),
    };
    hanging("- ", 2, &line)
}
