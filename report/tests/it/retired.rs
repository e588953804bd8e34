//! A program that was written against an earlier release keeps working.

#![allow(deprecated)]

use offsetbench_report::analysis::{self, Analysis};
use offsetbench_report::{Question, Topic, Verdicts, render};

use crate::real_report;

#[test]
fn each_deprecated_function_gives_what_its_successor_does() {
    let report = real_report("zen3-glibc2.36-all-suites");
    let analysis = Analysis::of(&report);
    let verdicts = Verdicts::from(&analysis);
    assert_eq!(render::advice(&report, &verdicts), render::advice_for(&analysis));
    assert_eq!(render::benchtest_json(&report), render::benchtest_json_for(&analysis));
    assert_eq!(
        render::memcpy_loop_command(&report, &verdicts),
        render::memcpy_loop_command_for(&analysis)
    );
    assert_eq!(
        render::verdict_sentence(Question::Kernel, verdicts.to(Question::Kernel)),
        render::sentence(Topic::Kernel, &verdicts.kernel)
    );
    assert_eq!(analysis::duel(&analysis.ladder), analysis.duel.rows);
    assert!(!analysis::bare_duel(&analysis.ladder).is_empty());
    assert_eq!(analysis::exclusion(&report), None);
    assert!(render::measurements_csv(&report).starts_with("\"kind\",\"suite\""));
}
