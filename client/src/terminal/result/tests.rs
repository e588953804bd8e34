use offsetbench_report::analysis::Analysis;

use super::brief::brief;
use super::opening::NextSteps;
use super::whole::whole;
use crate::fixtures::of_the_report_crate;
use crate::terminal::style::Style;

const STYLE: Style = Style { colour: false, unicode: true };
const REAL_REPORTS: [(&str, &str); 7] = [
    ("zen3", "reports/zen3-glibc2.36-all-suites.json"),
    ("zen3_both_windows", "reports/zen3-glibc2.36-both-windows.json"),
    ("zen3_fixed_glibc", "reports/zen3-glibc2.39.json"),
    ("zen3_under_strace", "reports/zen3-under-strace.json"),
    ("zen2", "zen2-erms.json"),
    ("zen4", "zen4.json"),
    ("ice_lake", "format-1.json"),
];

fn next_steps() -> NextSteps<'static> {
    NextSteps {
        check_command: "offsetbench check -- COMMAND".into(),
        site: Some("https://example.org"),
    }
}

#[test]
fn real_reports_read_as_in_their_snapshots() {
    for (name, fixture) in REAL_REPORTS {
        let report = of_the_report_crate(fixture);
        insta::assert_snapshot!(name, whole(&Analysis::of(&report), &next_steps(), STYLE));
    }
}

#[test]
fn a_brief_result_fills_at_most_28_rows_of_an_80_column_screen() {
    let mut screens = Vec::new();
    for (name, fixture) in REAL_REPORTS {
        let report = of_the_report_crate(fixture);
        let text = brief(&Analysis::of(&report), &next_steps(), "offsetbench show", STYLE);
        let rows: usize = text.lines().map(|line| line.chars().count().div_ceil(80).max(1)).sum();
        // Two more say where the report is saved.
        assert!(rows <= 28, "{rows} rows:\n{text}");
        screens.push(format!("==== {name}\n{text}"));
    }
    insta::assert_snapshot!(screens.join("\n"));
}
