//! The one line for all of a run's advice, and a run under its own cure.

use offsetbench_report::analysis::{Analysis, Tunable};
use offsetbench_report::{Size, Summary, Text, ThresholdReason, render};

use super::model::{SimulatedLibc, Simulation};
use super::thresholds::{faultless, with_both_windows};

#[test]
fn the_line_gains_the_window_that_it_avoids_and_states_its_largest_loss() {
    let report = Simulation { slowdown: 20.0, ..faultless(SimulatedLibc::DEBIAN_2_36) }.run();
    let tuning = Summary::of(&report).advice.tuning.unwrap();
    let others = "glibc.cpu.x86_non_temporal_threshold=16777215:\
                  glibc.cpu.x86_rep_stosb_threshold=16383";
    assert_eq!(tuning.glibc_tunables, format!("{}:{others}", Tunable::REP_MOVSB_OFF.setting()));
    // `rep movsb` runs at 0.7 of the vector loop below 32 KiB, and at 1.4 from there on.
    assert!((27.0..30.0).contains(&tuning.gain) && tuning.gain_size < Size::kib(32), "{tuning:?}");
    assert!((1.35..1.45).contains(&tuning.loss) && tuning.loss_size >= Size::kib(32), "{tuning:?}");
}

#[test]
fn a_line_that_the_libc_ignores_is_not_offered() {
    let report = faultless(SimulatedLibc { obeys: "nothing", ..SimulatedLibc::DEBIAN_2_36 }).run();
    assert!(report.tuning.is_some());
    assert_eq!(Summary::of(&report).advice.tuning, None);
}

#[test]
fn a_run_under_its_own_line_says_that_the_cure_is_in_force_and_offers_nothing() {
    for libc in [SimulatedLibc::DEBIAN_2_36, SimulatedLibc::FIXED_2_39] {
        let first = Summary::of(&with_both_windows(libc.clone()).run()).advice;
        assert_eq!(first.in_force, None);
        let line = first.glibc_tunables.unwrap();

        let report = with_both_windows(libc.under(&line)).run();
        let again = Summary::of(&report).advice;
        assert_eq!((again.glibc_tunables, again.cost, again.in_force), (None, None, Some(true)));
        let [advice] = &render::advice(&Analysis::of(&report))[..] else { panic!() };
        assert!(advice.text.contains("in force") && advice.text.contains("both"), "{advice:?}");
    }
}

#[test]
fn half_of_a_cure_leaves_the_large_copies_to_be_cured() {
    let libc = SimulatedLibc::DEBIAN_2_36.under(Tunable::REP_MOVSB_OFF.setting());
    let report = with_both_windows(libc).run();
    let advice = render::advice(&Analysis::of(&report));
    assert!(advice[0].text.ends_with("What is left is large memcpy."), "{advice:?}");
    assert!(advice[1].text.contains("cured the large copies"), "{advice:?}");
}

#[test]
fn a_build_that_prints_nothing_is_seen_to_be_under_hwcaps() {
    let silent = SimulatedLibc {
        obeys: "glibc.cpu",
        prints_thresholds: false,
        ..SimulatedLibc::DEBIAN_2_36
    };
    let mut report = with_both_windows(silent.under(Tunable::ERMS_OFF.setting())).run();
    let libc = report.system.libc.as_mut().unwrap();
    (libc.version, libc.rep_stosb_threshold) = (Some(Text::lossy("2.28")), Some(Size(2048)));
    let summary = Summary::of(&report);
    assert_eq!(summary.advice.in_force, Some(true));
    assert_eq!(summary.thresholds.rep_stosb.reason, ThresholdReason::NotUsed);
}
