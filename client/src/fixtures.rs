//! Real reports for the unit tests.

use std::path::Path;

use offsetbench_report::{Distance, Rate, Report, Routine};

pub(crate) fn of_the_report_crate(name: &str) -> Report {
    read(&format!("../report/tests/fixtures/{name}"))
}

pub(crate) fn zen3_glibc_2_36() -> Report {
    of_the_report_crate("reports/zen3-glibc2.36-all-suites.json")
}

pub(crate) fn zen3_glibc_2_39() -> Report {
    of_the_report_crate("reports/zen3-glibc2.39.json")
}

pub(crate) fn zen3_under_strace() -> Report {
    of_the_report_crate("reports/zen3-under-strace.json")
}

/// Two default runs of one idle guest. Some of their points differ threefold.
pub(crate) fn zen3_twice() -> (Report, Report) {
    (read("tests/fixtures/idle-1.json"), read("tests/fixtures/idle-2.json"))
}

/// With a quiet `read()` sweep that is 1.8x slower in the window.
pub(crate) fn with_mild_read(mut report: Report) -> Report {
    let rate = |distance: Distance| match distance.index() {
        1..=31 => Rate(10_000),
        _ => Rate(18_000),
    };
    for sweep in report.sweeps.iter_mut().filter(|sweep| sweep.routine == Routine::READ) {
        sweep.mb_per_s = Distance::all().map(rate).collect();
    }
    report.points.retain(|point| point.routine != Routine::READ);
    report
}

fn read(path: &str) -> Report {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    Report::from_json(&std::fs::read(file).unwrap()).unwrap()
}
