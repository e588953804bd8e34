//! What a run tells its owner.

use offsetbench_report::analysis::Analysis;
use offsetbench_report::render::{self, Meaning, Outlook};
use offsetbench_report::{Report, Summary};
use serde_json::json;

use crate::builder::{Run, VERMEER_B0, real_sweep};
use crate::{advice_text, fixture, real_report};

fn meaning(report: &Report) -> Meaning {
    let analysis = Analysis::of(report);
    render::meaning(&analysis.verdicts, analysis.exclusion.as_ref())
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "{text}");
}

#[test]
fn the_plain_words_say_what_is_lost() {
    let zen_3 = meaning(&real_report("zen3-glibc2.36-all-suites"));
    assert_eq!((zen_3.outlook, zen_3.headline), (Outlook::Affected, "This machine is affected."));
    assert_says(&zen_3.text, "copying 2 KiB to 512 KiB takes up to 19.0 times as long");
    assert_says(&zen_3.text, "reading a cached file takes up to 5.4 times as long");

    let movsb = json!(real_sweep("rep_movsb-4096"));
    let spared = meaning(&Run::clean(VERMEER_B0).with("/sweeps/0/mb_per_s", movsb).report());
    assert_eq!(spared.headline, "This CPU has the fault, but memcpy avoids it.");
}

#[test]
fn only_a_whole_clean_run_gives_the_all_clear() {
    let clean = || Run::clean(VERMEER_B0);
    assert_eq!(meaning(&clean().report()).outlook, Outlook::Clean);
    let spoilt = json!(real_sweep("read-65536-spoilt"));
    for (report, words) in [
        (clean().with("/points", json!([])).report(), "no measurement of memcpy"),
        (clean().with("/sweeps/3/mb_per_s", spoilt).report(), "could not judge read(): noise"),
        (clean().under(b"TCGTCGTCGTCG").report(), "emulator"),
        (real_report("zen3-under-strace"), "a tracer or a sandbox"),
    ] {
        let meaning = meaning(&report);
        assert_eq!(meaning.outlook, Outlook::Unsure);
        assert_says(&meaning.text, words);
    }
}

#[test]
fn a_tracer_is_blamed_only_where_there_was_one() {
    let reason = |traced| {
        let mut report = real_report("zen3-under-strace");
        report.system.traced = Some(traced);
        Summary::of(&report).verdicts.kernel.reason.unwrap()
    };
    assert_says(&reason(true), "a tracer was attached");
    assert!(reason(false).contains("the call itself took") && !reason(false).contains("tracer"));
}

#[test]
fn a_mild_window_is_a_finding_and_no_reason_to_run_again() {
    let mild: Vec<_> =
        (0..4096).map(|at| if (1..32).contains(&at) { 5000 } else { 9000 }).collect();
    let meaning = meaning(&Run::clean(VERMEER_B0).with("/sweeps/3/mb_per_s", mild).report());
    assert_eq!(meaning.outlook, Outlook::Mild);
    assert_says(&meaning.text, "takes up to 1.8 times as long");
    assert!(!meaning.text.contains("again"));
}

#[test]
fn advice_is_given_only_where_it_was_measured() {
    assert_eq!(advice_text(&Run::clean(VERMEER_B0).report()), "");
    let untried = Run::affected(VERMEER_B0).report();
    assert_eq!(render::advice(&Analysis::of(&untried))[0].command, None);
    assert!(!advice_text(&untried).contains("write()"));
}

#[test]
fn read_and_write_are_told_where_to_keep_their_buffers() {
    let text = advice_text(&real_report("zen3-glibc2.36-all-suites"));
    assert_says(&text, "0x1..0x1f for read(), and 0xfe1..0xfff for write()");
    assert_says(&text, "At malloc's 0x10, read() is 5.3x slower.");
    // On Zen 4 that offset lies past the window's edge, and only the large read is slow there.
    assert_says(&advice_text(&fixture("zen4")), "At malloc's 0x10, read() is 1.9x slower.");

    let elsewhere = Run::affected(VERMEER_B0).with("/system/malloc_offset", 64).report();
    assert!(!advice_text(&elsewhere).contains("malloc"));
}

#[test]
fn the_largest_threshold_reads_never() {
    let facts = render::fingerprint(&real_report("zen3-glibc2.39"));
    let (_, thresholds) = facts.iter().find(|(label, _)| *label == "libc thresholds").unwrap();
    assert_says(thresholds, "non-temporal 25165824, rep stosb never,");
}

#[test]
fn invisible_characters_are_stored_but_never_shown() {
    let point = |suite: &str| json!({"suite": suite, "routine": "wa\u{200d}rp", "mb_per_s": [1]});
    let report = Run::affected(VERMEER_B0)
        .with("/system/distro", "Debian\u{200b} 12")
        .with("/system/libc/kind", "gl\u{2060}ibc")
        .with("/points/-", point("future"))
        .with("/points/-", point("fut\u{ad}ure"))
        .report();
    assert_eq!(Report::from_json(&report.to_json()).unwrap(), report);
    assert_eq!(report.system.distro.as_deref(), Some("Debian\u{200b} 12"));

    let system = Summary::of(&report).system;
    assert_eq!([system.distro.unwrap(), system.libc.unwrap()], ["Debian 12", "glibc 2.36"]);
    assert_eq!(render::other_suites(&report).len(), 1);
    let mut csv = Vec::new();
    render::write_measurements_csv(&report, &mut csv).unwrap();
    assert!(csv.is_ascii());
    assert!(render::fingerprint(&report).iter().all(|(_, value)| value.is_ascii()));
}
