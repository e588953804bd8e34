//! The second window, in real output from a Zen 3.

use offsetbench_report::analysis::{Analysis, Tunable};
use offsetbench_report::{
    Cause, Rate, Routine, Size, Status, Suite, Summary, Sweep, Variant, Verdict,
};

use crate::real_report;

/// glibc 2.36's loop, as an independent program in C swept it.
fn recorded_sweep() -> Vec<Rate> {
    let table = include_str!("../fixtures/reports/zen3-glibc-non-temporal-65536.tsv");
    table.lines().map(|line| Rate(line.split_once('\t').unwrap().1.parse().unwrap())).collect()
}

fn verdict_on(libc: Vec<Rate>, control: Option<Vec<Rate>>) -> Verdict {
    let mut report = real_report("zen3-glibc2.36-all-suites");
    let sweeps = [(Routine::LIBC_NON_TEMPORAL, Some(libc)), (Routine::NON_TEMPORAL, control)];
    for (routine, rates) in sweeps {
        let Some(rates) = rates else { continue };
        let mut sweep = Sweep::new(Suite::MEMCPY, routine, Size::kib(64), rates);
        sweep.variant = Some(Variant::FORCED);
        report.sweeps.push(sweep);
    }
    Summary::of(&report).verdicts.large_copy
}

fn flat() -> Vec<Rate> {
    vec![Rate(21_000); 4096]
}

#[test]
fn a_fading_edge_gives_one_approximate_window() {
    let verdict = verdict_on(recorded_sweep(), Some(flat()));
    let [window] = verdict.windows.as_deref().unwrap() else { panic!("{verdict:?}") };
    assert_eq!((verdict.status, verdict.approximate), (Status::Affected, Some(true)));
    assert!(
        window.first().index() == 1 && (340..=600).contains(&window.last().index()),
        "{window}"
    );
    assert!((4.0..=5.0).contains(&verdict.slowdown.unwrap()), "{verdict:?}");
    assert_eq!(verdict.from_size, Some(Size::mib(192)));
}

#[test]
fn only_a_dip_that_the_one_page_loop_lacks_is_laid_to_libc() {
    assert_eq!(verdict_on(flat(), Some(flat())).status, Status::NotAffected);
    let shared = verdict_on(recorded_sweep(), Some(recorded_sweep()));
    assert_eq!(shared.status, Status::NotAffected);
    assert!(shared.reason.unwrap().contains("but our one-page loop dips"));
    assert_eq!(verdict_on(recorded_sweep(), None).cause, Some(Cause::NoControl));
}

#[test]
fn a_stored_run_reads_what_its_points_show() {
    let fixed = Summary::of(&real_report("zen3-glibc2.39")).verdicts.large_copy;
    assert_eq!((fixed.status, fixed.from_size), (Status::Affected, Some(Size::mib(24))));
    assert!((2.8..3.6).contains(&fixed.slowdown.unwrap()), "{fixed:?}");
    assert_eq!(fixed.windows, Some(Vec::new()));

    // Its threshold lies past every size that it measured.
    let exposed = Summary::of(&real_report("zen3-glibc2.36-all-suites"));
    assert_eq!(exposed.verdicts.large_copy.status, Status::NotMeasured);
    assert!(!exposed.thresholds.is_measured());
}

#[test]
fn a_real_run_confirms_the_window_and_cures_it_with_the_first() {
    for (name, lowered, has_first_window) in
        [("zen3-glibc2.36-both-windows", true, true), ("zen3-glibc2.39-both-windows", false, false)]
    {
        let report = real_report(name);
        let analysis = Analysis::of(&report);
        assert!(analysis.verdicts.large_copy.is_affected(), "{name}");
        assert_eq!(analysis.verdicts.libc.is_affected(), has_first_window, "{name}");

        let confirmation = analysis.large_copy.confirmation.unwrap();
        assert_eq!((confirmation.size, confirmation.threshold_lowered), (Size::mib(64), lowered));
        assert!(confirmation.outside.over(confirmation.inside) > 2.0, "{name}");

        let cure = analysis.cure.unwrap();
        assert_eq!((cure.tunable, cure.small.is_some()), (Tunable::BOTH_OFF, has_first_window));
        assert!((1.1..2.0).contains(&cure.cost_outside()), "{name}: {cure:?}");
    }
}

#[test]
fn the_clients_own_loops_show_that_interleaving_is_the_cause() {
    let report = real_report("zen3-glibc2.36-both-windows");
    let loops = Analysis::of(&report).large_copy.loops;
    let slowdown = |pages| {
        let at = |distance| {
            loops
                .iter()
                .find(|row| row.pages == pages && row.distance.index() == distance)
                .unwrap()
                .rate
        };
        at(2064).over(at(64))
    };
    assert!(slowdown(1) < 1.2 && slowdown(2) > 2.0 && slowdown(4) > 2.0);
}
