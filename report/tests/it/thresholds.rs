//! Advice on glibc's thresholds, from real crossovers of a Zen 3.

use offsetbench_report::ThresholdAdvice::{Absent, Keep, Lower, Never, Unclear};
use offsetbench_report::{Point, Rate, Report, Routine, Size, Suite, Summary, Thresholds, Variant};
use serde_json::json;

use crate::builder::{RAPHAEL, Run};
use crate::real_report;

/// The twelve idle runs of an independent program in C, each as the crossovers of `machine`. It
/// printed speeds over a vector loop's.
fn recorded_runs(machine: &Report) -> Vec<Thresholds> {
    let mut reports = vec![machine.clone(); 12];
    for line in include_str!("../fixtures/reports/zen3-crossovers.tsv").lines().skip(1) {
        let [run, job, usage, size, rep, non_temporal] = Vec::from_iter(line.split('\t'))[..]
        else {
            panic!("{line}");
        };
        let (suite, routines) = match job {
            "copy" => (Suite::MEMCPY, [Routine::VECTOR, Routine::REP_MOVSB, Routine::NON_TEMPORAL]),
            _ => (
                Suite::MEMSET,
                [Routine::VECTOR_FILL, Routine::REP_STOSB, Routine::NON_TEMPORAL_FILL],
            ),
        };
        for (routine, speed) in routines.into_iter().zip(["1", rep, non_temporal]) {
            let rate = Rate::rounded(10_000.0 * speed.parse::<f64>().unwrap());
            let mut point = Point::new(suite.clone(), routine, vec![rate]);
            point.variant =
                Some(if usage == "read" { Variant::THEN_READ } else { Variant::REPEATED });
            point.size = Some(Size(size.parse().unwrap()));
            reports[run.parse::<usize>().unwrap() - 1].points.push(point);
        }
    }
    reports.iter().map(|report| Summary::of(report).thresholds).collect()
}

#[test]
fn no_two_recorded_runs_contradict_each_other() {
    let mut machines =
        vec![real_report("zen3-glibc2.36-all-suites"), real_report("zen3-glibc2.39")];
    // The same crossovers on a CPU without the window, where nothing overrules them.
    machines.push(real_report("zen3-glibc2.36-all-suites"));
    for sweep in &mut machines[2].sweeps {
        sweep.mb_per_s.fill(Rate(50_000));
    }
    for machine in &machines {
        let runs = recorded_runs(machine);
        for (index, run) in runs.iter().enumerate() {
            for (kind, threshold) in run.iter() {
                for other in runs[..index].iter().map(|earlier| earlier.get(kind)) {
                    assert!(!threshold.contradicts(other), "{kind:?}: {threshold:?} and {other:?}");
                }
            }
        }
    }
}

#[test]
fn the_recorded_runs_place_the_crossovers_where_the_destination_is_read() {
    let runs = recorded_runs(&real_report("zen3-glibc2.36-all-suites"));
    // In the other three, the wins stay too close to a tie.
    let copies: Vec<_> = runs.iter().filter_map(|run| run.non_temporal.measured).collect();
    assert_eq!(copies.len(), 9);
    for copy in copies {
        assert!(copy.first() >= Size::mib(4) && copy.contains(Size::mib(16)), "{copy}");
    }
    for run in runs {
        let fill = run.memset_non_temporal.measured.unwrap();
        assert!(fill.first() >= Size::mib(8) && fill.contains(Size::mib(32)), "{fill}");
        assert_eq!(run.rep_movsb.advice, Never);
        // That run did not look for the second window, so lowering might lead into it.
        assert!(matches!(run.non_temporal.advice, Keep | Unclear));
    }
}

#[test]
fn a_loss_that_ends_in_a_long_tie_places_no_crossover_and_gives_no_advice() {
    let runs = recorded_runs(&real_report("zen3-glibc2.36-all-suites"));
    assert!(runs.iter().all(|run| run.rep_movsb.measured.is_none()));
    let unplaced: Vec<_> = runs.iter().filter(|run| run.rep_stosb.measured.is_none()).collect();
    assert!(!unplaced.is_empty());
    for run in unplaced {
        assert_eq!((run.rep_stosb.advice, run.rep_stosb.suggested), (Unclear, None));
    }
}

#[test]
fn a_real_run_is_advised_out_of_one_window_and_not_into_the_other() {
    let advice = |name| {
        let thresholds = Summary::of(&real_report(name)).thresholds;
        Vec::from_iter(thresholds.iter().map(|(_, threshold)| threshold.advice))
    };
    assert_eq!(advice("zen3-glibc2.36-both-windows"), [Never, Lower, Keep, Unclear, Absent]);
    assert_eq!(advice("zen3-glibc2.39-both-windows")[..3], [Keep, Keep, Keep]);
}

#[test]
fn the_summary_has_the_five_keys_of_the_contract() {
    let summary = json!(Summary::of(&Run::both_windows(RAPHAEL, "2.36").report()));
    let thresholds = summary["thresholds"].as_object().unwrap();
    for key in ["rep_movsb", "rep_movsb_stop", "non_temporal", "rep_stosb", "memset_non_temporal"] {
        assert!(thresholds[key]["advice"].is_string(), "{key}");
    }
    assert_eq!(thresholds["non_temporal"]["current"], 201_326_592);
    let absent = &thresholds["memset_non_temporal"];
    assert!(absent["current"].is_null() && absent["measured"].as_array().unwrap().len() == 2);
}
