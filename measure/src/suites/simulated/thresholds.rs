//! Planted crossovers, and the advice that follows from them.

use offsetbench_report::ThresholdAdvice::{Absent, Keep, Lower, Never, Raise, Unclear};
use offsetbench_report::{
    Size, SizeRange, Summary, Threshold, ThresholdAdvice, ThresholdReason, Thresholds,
};

use super::model::{MIB, Planted, SimulatedLibc, Simulation};

const KIB: u64 = 1 << 10;

fn thresholds(model: Simulation) -> Thresholds {
    Summary::of(&model.run()).thresholds
}

/// With no window, and with `rep movsb` winning from 32 KiB to 1 MiB.
pub(super) fn faultless(libc: SimulatedLibc) -> Simulation {
    let zen_3 = Simulation::zen_3(1);
    let crossovers = Planted { rep_movsb: Some(32 * KIB..=MIB), ..zen_3.crossovers };
    Simulation { slowdown: 1.0, noise: 0.0, crossovers, libc, ..zen_3 }
}

pub(super) fn with_both_windows(libc: SimulatedLibc) -> Simulation {
    Simulation { slowdown: 20.0, interleaving_slowdown: 4.5, ..faultless(libc) }
}

fn between(first: u64, last: u64) -> Option<SizeRange> {
    Some(SizeRange::new(Size(first), Size(last)))
}

fn advice(thresholds: &Thresholds) -> Vec<ThresholdAdvice> {
    thresholds.iter().map(|(_, threshold)| threshold.advice).collect()
}

#[track_caller]
fn assert_effect(threshold: &Threshold, gain: f64, loss: f64) {
    let near = |figure: Option<f64>, wanted: f64| (figure.unwrap() / wanted - 1.0).abs() < 0.04;
    assert!(near(threshold.gain, gain) && near(threshold.loss, loss), "{threshold:?}");
}

#[test]
fn planted_crossovers_are_found_exactly() {
    for (rep_movsb, stosb, copy, fill) in [
        (4 * KIB..=256 * KIB, KIB, 4 * MIB, 8 * MIB),
        (32 * KIB..=8 * MIB, 64 * KIB, 64 * MIB, 2 * MIB),
    ] {
        let (start, stop) = (*rep_movsb.start(), *rep_movsb.end());
        let crossovers = Planted {
            rep_movsb: Some(rep_movsb),
            rep_stosb_from: stosb,
            non_temporal_from: copy,
            non_temporal_fill_from: fill,
        };
        let found = thresholds(Simulation { crossovers, ..faultless(SimulatedLibc::DEBIAN_2_36) });
        let ranges: Vec<_> = found.iter().map(|(_, threshold)| threshold.measured).collect();
        let planted = [start, 2 * stop, copy, stosb, fill].map(|size| between(size / 2, size));
        assert_eq!(ranges, planted);
    }
}

#[test]
fn each_threshold_is_sent_towards_its_crossover() {
    let found = thresholds(faultless(SimulatedLibc::DEBIAN_2_36));
    assert_eq!(advice(&found), [Raise, Raise, Lower, Raise, Absent]);
    let suggested: Vec<_> = found.iter().filter_map(|(_, threshold)| threshold.suggested).collect();
    assert_eq!(suggested, [32 * KIB, 2 * MIB, 16 * MIB, 16 * KIB].map(Size));
    assert_effect(&found.non_temporal, 1.4, 1.0);
    assert_effect(&found.rep_stosb, 1.0 / 0.7, 1.0);
    assert_eq!(found.memset_non_temporal.measured, between(16 * MIB, 32 * MIB));
}

#[test]
fn a_cpu_without_the_window_gets_rep_movsb_back() {
    let found = thresholds(faultless(SimulatedLibc::FIXED_2_39));
    assert_eq!(advice(&found)[..2], [Lower, Lower]);
    // Lowering the threshold of `rep stosb` brings that of non-temporal fills into play.
    assert_eq!(found.rep_stosb.advice, Lower);
    assert_eq!(found.memset_non_temporal.reason, ThresholdReason::Tie);
    assert_eq!(found.rep_movsb.suggested, Some(Size::kib(32)));
    assert_eq!(found.rep_movsb_stop.suggested, Some(Size::mib(2)));
    assert_effect(&found.rep_movsb, 1.4, 1.0);
}

#[test]
fn a_threshold_at_its_crossover_or_in_a_tie_is_kept() {
    let mut model = faultless(SimulatedLibc {
        non_temporal: 12 * MIB,
        rep_stosb: 8 * KIB,
        ..SimulatedLibc::DEBIAN_2_36
    });
    model.crossovers.rep_movsb = None;
    let found = thresholds(model);
    assert_eq!(advice(&found), [Keep, Keep, Keep, Keep, Absent]);
    assert_eq!((found.non_temporal.gain, found.non_temporal.suggested), (None, None));
}

#[test]
fn a_threshold_that_suits_only_an_unread_destination_is_raised_at_a_stated_loss() {
    let found = thresholds(faultless(SimulatedLibc {
        non_temporal: 4 * MIB,
        ..SimulatedLibc::DEBIAN_2_36
    }));
    assert_eq!(
        (found.non_temporal.advice, found.non_temporal.suggested),
        (Raise, Some(Size::mib(16)))
    );
    assert!((1.35..1.45).contains(&found.non_temporal.loss.unwrap()));
}

#[test]
fn an_instruction_that_always_loses_is_never_to_be_used() {
    let mut model = faultless(SimulatedLibc::DEBIAN_2_36);
    model.crossovers.rep_stosb_from = u64::MAX;
    let rep_stosb = thresholds(model).rep_stosb;
    assert_eq!((rep_stosb.advice, rep_stosb.measured), (Never, None));
}

#[test]
fn memset_is_let_through_to_non_temporal_stores_where_rep_stosb_always_loses() {
    let without_rep_stosb = |rep_stosb, non_temporal_fill_from| {
        let mut model = faultless(SimulatedLibc { rep_stosb, ..SimulatedLibc::FIXED_2_39 });
        model.crossovers.rep_stosb_from = u64::MAX;
        model.crossovers.non_temporal_fill_from = non_temporal_fill_from;
        thresholds(model)
    };
    for (rep_stosb, advice) in [(u64::MAX, Lower), (2048, Raise)] {
        let found = without_rep_stosb(rep_stosb, 32 * MIB).rep_stosb;
        assert_eq!((found.advice, found.reason), (advice, ThresholdReason::Gate));
        assert_eq!(found.suggested, Some(Size::mib(24)));
        assert!(found.gain > Some(1.3) && found.loss == Some(1.0), "{found:?}");
    }
    // The state of glibc 2.44 on AMD.
    assert_eq!(without_rep_stosb(24 * MIB, 32 * MIB).rep_stosb.advice, Keep);

    let never_worth_it = without_rep_stosb(u64::MAX, u64::MAX);
    assert_eq!(never_worth_it.rep_stosb.advice, Keep);
    assert_eq!(never_worth_it.memset_non_temporal.reason, ThresholdReason::NotUsed);
}

#[test]
fn no_advice_leads_into_a_window() {
    let exposed = thresholds(with_both_windows(SimulatedLibc::DEBIAN_2_36));
    assert_eq!(advice(&exposed)[..3], [Never, Lower, Keep]);
    assert_eq!(exposed.non_temporal.reason, ThresholdReason::Window);
    assert_effect(&exposed.rep_movsb, 1.0 / 1.4, 1.4);
    assert!((19.0..21.0).contains(&exposed.rep_movsb.window_gain.unwrap()));

    // Raising the non-temporal threshold would raise the stop threshold with it.
    let low = SimulatedLibc {
        rep_movsb_above: 2 * MIB,
        non_temporal: 2 * MIB,
        ..SimulatedLibc::FIXED_2_39
    };
    assert_eq!(advice(&thresholds(with_both_windows(low)))[..3], [Keep, Keep, Keep]);
}

#[test]
fn interrupted_runs_do_not_contradict_each_other_and_a_storm_is_unclear() {
    let run = |seed, noise| {
        thresholds(Simulation {
            noise,
            rng: fastrand::Rng::with_seed(seed),
            ..faultless(SimulatedLibc::DEBIAN_2_36)
        })
    };
    let calm = run(0, 0.0);
    for seed in 1..6 {
        for (kind, threshold) in run(seed, 0.05).iter() {
            assert!(!threshold.contradicts(calm.get(kind)), "seed {seed}: {threshold:?}");
        }
    }
    let stormy = run(0, 0.85);
    assert_eq!([stormy.rep_movsb.advice, stormy.rep_stosb.advice], [Unclear; 2]);
    assert!(matches!(stormy.non_temporal.advice, Unclear | Keep));
}
