use std::slice;

use offsetbench_report::render::WIDTH;
use offsetbench_report::{Microcode, Point, Rate, Report, Routine, Size, Text};

use super::after_update;
use crate::fixtures::{
    of_the_report_crate, with_mild_read, zen3_glibc_2_36, zen3_glibc_2_39, zen3_twice,
    zen3_under_strace,
};

const NO_CHANGE: &str = "No verdict or threshold changed.";

fn diff(before: &Report, after: &Report) -> String {
    super::diff(slice::from_ref(before), slice::from_ref(after))
}

#[test]
fn the_glibc_fix_shows_in_the_verdict_and_the_thresholds() {
    let text = diff(&zen3_glibc_2_36(), &zen3_glibc_2_39());
    assert!(text.is_ascii() && text.lines().all(|line| line.len() <= WIDTH), "{text}");
    insta::assert_snapshot!(text);
}

#[test]
fn two_real_runs_of_one_idle_machine_show_no_change() {
    let (first, second) = zen3_twice();
    for text in [diff(&first, &second), diff(&second, &first)] {
        assert!(text.starts_with(NO_CHANGE) && !text.contains("Not compared"), "{text}");
    }
}

#[test]
fn a_contradicting_crossover_is_a_change() {
    let winning_from = |size: Size| {
        let (mut report, _) = zen3_twice();
        let is_challenger = |point: &&mut Point| point.routine == Routine::NON_TEMPORAL_FILL;
        for point in report.points.iter_mut().filter(is_challenger) {
            point.mb_per_s.fill(Rate(if point.size >= Some(size) { 500_000 } else { 1000 }));
        }
        report
    };
    let text = diff(&winning_from(Size::mib(16)), &winning_from(Size::mib(1)));
    assert!(text.contains("memset_non_temporal  crossover 8M..16M  crossover 512K..1M"), "{text}");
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
fn a_verdict_changes_only_if_each_run_before_differs_from_each_run_after() {
    let (exposed, fixed) = (zen3_glibc_2_36, zen3_glibc_2_39);
    let libc_changed = |before: &[Report]| {
        let text = super::diff(before, &[fixed(), fixed()]);
        text.lines().any(|line| line.starts_with("libc ") && line.ends_with("not affected"))
    };
    assert!(libc_changed(&[exposed(), exposed()]));
    assert!(!libc_changed(&[exposed(), fixed()]));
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
