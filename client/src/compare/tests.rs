use std::slice;

use offsetbench_report::render::WIDTH;
use offsetbench_report::{Microcode, Point, Rate, Report, Routine, Size, Text};

use super::after_update;
use crate::fixtures::{
    of_the_report_crate, with_mild_read, zen3_glibc_2_36, zen3_glibc_2_39, zen3_twice,
    zen3_under_strace,
};

const NO_CHANGE: &str = "No change beyond noise.";

fn diff(before: &Report, after: &Report) -> String {
    super::diff(slice::from_ref(before), slice::from_ref(after))
}

/// Three runs of one machine, whose speed as a whole differs by a tenth from each to the next.
fn three_runs(report: &Report) -> Vec<Report> {
    [0.9, 1.0, 1.1].map(|factor| sped_up(report.clone(), factor, |_| true)).into()
}

/// As if the points and sweeps of the routines that `chosen` picks had been `factor` times faster.
fn sped_up(mut report: Report, factor: f64, chosen: impl Fn(&Routine) -> bool) -> Report {
    let points = report.points.iter_mut().map(|point| (&point.routine, &mut point.mb_per_s));
    let sweeps = report.sweeps.iter_mut().map(|sweep| (&sweep.routine, &mut sweep.mb_per_s));
    for (_, rates) in points.chain(sweeps).filter(|(routine, _)| chosen(routine)) {
        for rate in rates {
            *rate = Rate::rounded(f64::from(rate.0) * factor);
        }
    }
    report
}

#[test]
fn the_glibc_fix_shows_in_the_verdict_the_thresholds_and_the_rates() {
    let text = diff(&zen3_glibc_2_36(), &zen3_glibc_2_39());
    assert!(text.is_ascii() && text.lines().all(|line| line.len() <= WIDTH), "{text}");
    insta::assert_snapshot!(text);
}

#[test]
fn a_machine_that_is_twice_as_slow_all_over_has_not_changed() {
    let text = diff(&zen3_glibc_2_36(), &sped_up(zen3_glibc_2_36(), 0.45, |_| true));
    assert!(text.starts_with(NO_CHANGE), "{text}");
}

#[test]
fn a_far_slower_machine_is_said_to_be_so_once() {
    let text = diff(&zen3_glibc_2_36(), &sped_up(zen3_glibc_2_36(), 0.2, |_| true));
    assert!(text.contains("The whole machine is 5.0x slower.\nNo rate changed"), "{text}");
}

#[test]
fn one_routine_that_moves_is_the_only_one_named() {
    let after = sped_up(zen3_glibc_2_36(), 2.5, |routine| *routine == Routine::MOVQ_LOOP);
    let text = diff(&zen3_glibc_2_36(), &after);
    let rows: Vec<_> = text.lines().filter(|line| line.ends_with("faster")).collect();
    assert!(!rows.is_empty() && !text.contains(NO_CHANGE), "{text}");
    assert!(rows.iter().all(|row| row.starts_with("movq_loop") && row.contains("2.5x")), "{text}");
}

#[test]
fn one_size_alone_must_move_fourfold() {
    let has_changed = |factor: u32| {
        let mut after = zen3_glibc_2_36();
        let is_chosen = |point: &&mut Point| {
            point.routine == Routine::REP_MOVSB && point.size == Some(Size::mib(1))
        };
        for rate in after.points.iter_mut().filter(is_chosen).flat_map(|point| &mut point.mb_per_s)
        {
            rate.0 *= factor;
        }
        !diff(&zen3_glibc_2_36(), &after).starts_with(NO_CHANGE)
    };
    assert_eq!([has_changed(3), has_changed(5)], [false, true]);
}

#[test]
fn two_real_runs_of_one_idle_machine_show_no_change() {
    let (first, second) = zen3_twice();
    for text in [diff(&first, &second), diff(&second, &first)] {
        assert!(text.starts_with(NO_CHANGE) && !text.contains("ot compared"), "{text}");
    }
}

#[test]
fn a_contradicting_crossover_is_a_change() {
    let (before, mut after) = zen3_twice();
    let is_challenger = |point: &&mut Point| point.routine == Routine::NON_TEMPORAL_FILL;
    for point in after.points.iter_mut().filter(is_challenger) {
        point.mb_per_s.iter_mut().for_each(|rate| rate.0 *= 6);
    }
    let text = diff(&before, &after);
    assert!(text.contains("\nmemset_non_temporal  ") && text.contains("crossover"), "{text}");
}

#[test]
fn a_window_that_moves_is_a_change() {
    let mut after = zen3_glibc_2_36();
    for sweep in after.sweeps.iter_mut().filter(|sweep| sweep.routine == Routine::READ) {
        sweep.mb_per_s.rotate_right(64);
    }
    let text = diff(&zen3_glibc_2_36(), &after);
    assert!(text.contains("at 1..31") && text.contains("at 65..95"), "{text}");
}

#[test]
fn a_verdict_that_one_run_could_not_decide_is_no_change() {
    let text = diff(&zen3_glibc_2_36(), &zen3_under_strace()).replace('\n', " ");
    assert!(text.contains("kernel (affected, then inconclusive)"), "{text}");
    assert!(!text.contains("verdict  "), "{text}");
}

#[test]
fn mild_differs_from_a_deep_window_but_not_from_one_just_past_the_limit() {
    let mild = with_mild_read(zen3_glibc_2_36());
    assert!(diff(&zen3_glibc_2_36(), &mild).contains("mild, 1.8x"));

    let mut just_affected = mild.clone();
    for sweep in just_affected.sweeps.iter_mut().filter(|sweep| sweep.routine == Routine::READ) {
        sweep.mb_per_s[1..=31].fill(Rate(8_600));
    }
    let text = diff(&mild, &just_affected).replace('\n', " ");
    assert!(text.starts_with(NO_CHANGE) && text.contains("kernel (mild, then affected)"), "{text}");
}

#[test]
fn a_threshold_that_is_set_to_never_says_so() {
    let mut after = zen3_glibc_2_36();
    after.system.libc.as_mut().unwrap().rep_stosb_threshold = Some(Size::NEVER);
    assert!(diff(&zen3_glibc_2_36(), &after).contains("rep_stosb  2 KiB   never"));
}

#[test]
fn only_new_microcode_kernel_or_libc_is_an_update() {
    let mut before = zen3_glibc_2_36();
    before.cpu.microcode = Some(Microcode(0x0a00_11d1));
    let news = |change: fn(&mut Report)| {
        let mut after = before.clone();
        change(&mut after);
        after_update(&before, &after)
    };
    assert_eq!(news(|report| report.system.distro = Some(Text::lossy("Debian 13"))), None);
    assert_eq!(news(|report| report.system.libc = None), None);
    assert!(news(|report| report.system.kernel = Some(Text::lossy("7.0.1"))).is_some());

    let flashed = news(|report| report.cpu.microcode = Some(Microcode(0x0a00_11d5))).unwrap();
    assert!(flashed.contains("0x0a0011d1  0x0a0011d5") && flashed.contains("Unchanged verdicts"));
    insta::assert_snapshot!(after_update(&zen3_glibc_2_36(), &zen3_glibc_2_39()).unwrap());
}

#[test]
fn a_large_window_that_starts_at_another_size_is_a_change() {
    let run = |glibc| of_the_report_crate(&format!("reports/zen3-glibc{glibc}-both-windows.json"));
    let text = diff(&run("2.36"), &run("2.39"));
    let (_, rows) = text.split_once("\nlarge_copy").expect(&text);
    assert!(rows.contains("192 MiB") && rows.contains("24 MiB"), "{text}");
}

#[test]
fn several_runs_a_side_show_a_change_that_one_run_cannot() {
    let before = zen3_glibc_2_36();
    let after = sped_up(before.clone(), 1.15, |routine| *routine == Routine::LIBC);
    assert!(diff(&before, &after).starts_with(NO_CHANGE));
    assert!(super::diff(&three_runs(&before)[..2], &three_runs(&after)).starts_with(NO_CHANGE));

    let text = super::diff(&three_runs(&before), &three_runs(&after));
    let rows: Vec<_> = text.lines().filter(|line| line.ends_with("faster")).collect();
    assert!(!rows.is_empty() && rows.iter().all(|row| row.starts_with("libc ")), "{text}");
    assert!(!text.contains("not steady"), "{text}");
}

#[test]
fn a_change_within_the_runs_own_spread_is_none() {
    let libc_at = |factors: [f64; 3]| {
        factors
            .map(|factor| sped_up(zen3_glibc_2_36(), factor, |routine| *routine == Routine::LIBC))
    };
    let text = super::diff(&libc_at([0.8, 1.0, 1.1]), &libc_at([1.2, 1.25, 1.3]));
    assert!(text.starts_with(NO_CHANGE), "{text}");
}

#[test]
fn own_loops_that_moved_mean_an_unsteady_machine_unless_the_cpu_changed() {
    let mut before = zen3_glibc_2_36();
    before.cpu.microcode = Some(Microcode(0x0a00_11d1));
    let mut after = sped_up(before.clone(), 0.6, |_| true);
    assert!(super::diff(&three_runs(&before), &three_runs(&after)).contains("was not steady"));
    after.cpu.microcode = Some(Microcode(0x0a00_11d5));
    assert!(!super::diff(&three_runs(&before), &three_runs(&after)).contains("was not steady"));
}

#[test]
fn two_builds_of_one_version_are_told_apart_and_a_mixed_side_is_named() {
    let build = |id| {
        let mut report = zen3_glibc_2_39();
        report.system.libc.as_mut().unwrap().build_id = Some(Text::lossy(id));
        report
    };
    assert!(diff(&build("0a1b"), &build("2c3d")).contains("libc build id  0a1b    2c3d"));
    let mixed = super::diff(&[build("0a1b"), build("2c3d")], &[build("2c3d")]);
    assert!(mixed.contains("The runs before differ among themselves: libc build id."), "{mixed}");
}
