mod builder;
mod causes;
mod cpus;
mod cures;
mod glibc_builds;
mod glibc_defaults;
mod large_copies;
mod masking;
mod odd_reports;
mod reading;
mod shoulders;
mod statistics;
mod sweeps;
mod tables;
mod thresholds;
mod trials;
mod verdicts;
mod wording;

use builder::fixture;
use offsetbench_report::analysis::Analysis;
use offsetbench_report::{Distance, Rate, Report, Window, render};

/// One of the reports that a Zen 3 guest really gave.
fn real_report(name: &str) -> Report {
    fixture(&format!("reports/{name}"))
}

fn window(first: i64, last: i64) -> Window {
    Window::new(Distance::wrapping(first), Distance::wrapping(last))
}

/// A sweep that is this many times slower than usual at each distance.
fn slowed(by: impl Fn(usize) -> f64) -> Vec<Rate> {
    (0..Distance::COUNT).map(|distance| Rate::rounded(60_000.0 / by(distance))).collect()
}

fn advice_text(report: &Report) -> String {
    render::advice(&Analysis::of(report)).into_iter().map(|advice| advice.text).collect()
}

/// Other people's dumps, which cannot ship with the project.
fn shared(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/cpus").join(name)
}
