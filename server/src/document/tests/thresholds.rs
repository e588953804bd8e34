//! What `/thresholds` says of pooled measurements.

use offsetbench_report::glibc::Release;

use super::sample::Page;
use super::{Sample, has};
use crate::builder::Run;
use crate::cohort::Subject;
use crate::machines::{GRANITE_RIDGE, MIB};

const STREAM_EARLIER: &str = "offsetbench trial libc one-page --sizes 8M..16M";

fn thresholds(sample: &Sample, glibc: u16) -> Page {
    sample.page(Subject::Thresholds { family: None, glibc: Release::new(glibc) })
}

/// Non-temporal copies are twice as fast from 8 MiB, and half as fast below.
fn streams_from_8_mib() -> Run {
    Run::genoa().streaming(|size, _| if size >= 8 * MIB { 2.0 } else { 0.5 })
}

#[test]
fn a_clear_difference_gets_a_trial_and_no_tunable() {
    let mut sample = Sample::default();
    let page = thresholds(sample.add(3, &[streams_from_8_mib()]), 44);
    let text = page.text();
    has(&text, "another way was clearly faster on Zen 4");
    has(&text, "8M..16M vector up to 2.0x slower non-temporal");
    has(&page.document.to_text("https://example.org"), &format!("\n  {STREAM_EARLIER}\n"));
    has(&text, "Its results so far: https://example.org/trials/");
    assert!(!text.contains("glibc.cpu."), "{text}");
}

#[test]
fn a_lead_under_one_use_and_a_loss_under_the_other_is_a_tie() {
    let run = Run::genoa().streaming(|_, used| if used.contains("then_read") { 0.7 } else { 2.0 });
    let text = thresholds(Sample::default().add(3, &[run]), 44).text();
    assert!(!text.contains("trial libc one-page --sizes"), "{text}");
    has(&text, "tie: vector, non-temporal");
}

#[test]
fn networks_that_find_the_reverse_are_not_averaged_away_but_one_lab_is_one_voice() {
    let reverse = [Run::genoa().streaming(|_, _| 0.8)];
    let mut sample = Sample::default();
    sample.add(12, &[streams_from_8_mib()]).add_lab(4, &reverse);
    has(&thresholds(&sample, 44).text(), STREAM_EARLIER);
    sample.add(3, &reverse);
    assert!(!thresholds(&sample, 44).text().contains(STREAM_EARLIER));
}

#[test]
fn a_later_run_of_other_suites_erases_nothing() {
    let other_suites = Run::from_file("tests/fixtures/zen3-large-copy");
    let (mut before, mut after) = (Sample::default(), Sample::default());
    before.add(1, &[Run::milan("2.36")]);
    after.add(1, &[Run::milan("2.36"), other_suites]);
    assert_eq!(thresholds(&before, 44).text(), thresholds(&after, 44).text());
}

#[test]
fn machines_without_erms_do_not_hide_those_that_fall_into_the_window() {
    let mut sample = Sample::default();
    sample.add(3, &[Run::milan("2.36")]).add(4, &[Run::milan("2.36").with_erms_hidden()]);

    let page = thresholds(&sample, 36);
    let text = page.text();
    has(&text, "glibc 2.36 uses rep movsb in a slow window on Zen 3");
    has(&text, "rep movsb is left out for its window");
    has(&text, "offsetbench trial libc vector --sizes 4K..256K");
    let picture = page.select("choices-amd-19-01-1-virtual-32m", "text").join(" ");
    has(&picture, "on 4 of 7 machines, without ERMS");
    has(&picture, "left out of the ranking");
    assert!(!thresholds(&sample, 44).text().contains("trial libc vector --sizes 4K"));
}

#[test]
fn the_window_of_large_copies_is_held_only_against_a_glibc_with_that_loop() {
    let mut sample = Sample::default();
    sample.add(1, &[Run::milan("2.39")]);
    let sentence = "has a slow window on Milan B1, 32 MiB L3, virtual (24M..64M)";
    let page = thresholds(&sample, 44);
    has(&page.text(), sentence);
    has(&page.opening(), "no slow window that was seen here. Its loop for very large copies has");
    assert!(!thresholds(&sample, 28).text().contains("non-temporal loop of glibc"));
}

#[test]
fn rep_movsb_is_safe_only_as_far_as_the_machines_agree() {
    let answer = |sample: &Sample| {
        let rows = thresholds(sample, 44).csv().into_iter();
        let cells = rows.filter(|row| row["table"] == "Is rep movsb safe?");
        Vec::from_iter(cells.map(|row| row["value"].clone()))
    };
    let slow = Run::genoa().on_stepping(GRANITE_RIDGE);
    let mut clean = slow.clone();
    let sweeps = clean.0["sweeps"].as_array_mut().unwrap();
    let vector =
        sweeps.iter().find(|sweep| sweep["routine"] == "vector").unwrap()["mb_per_s"].clone();
    sweeps.iter_mut().find(|sweep| sweep["routine"] == "rep_movsb").unwrap()["mb_per_s"] = vector;
    let (slow, clean) = ([slow], [clean]);

    let mut sample = Sample::default();
    assert_eq!(answer(sample.add(1, &clean)), ["yes", "1 machine, unconfirmed"]);
    sample.add(2, &clean).add(1, &slow);
    assert_eq!(answer(&sample), ["yes", "3 of 4 machines on 3 networks, confirmed"]);
    assert_eq!(
        answer(sample.add(1, &slow)),
        ["not on every machine", "5 machines on 5 networks, confirmed"]
    );
}
