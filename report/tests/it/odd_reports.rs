//! Valid reports that no client would write go through the whole analysis and every renderer.

use offsetbench_report::analysis::Analysis;
use offsetbench_report::{Report, Status, Summary, ThresholdKind, Topic, limits, render};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::builder::{Run, VERMEER_B0};

const SIZES: [u64; 6] = [1, 2, 4096, 65_536, 1 << 26, limits::COPY_BYTES];
const THRESHOLDS: [u64; 7] = [0, 1, 2, 4096, 1 << 20, u64::MAX - 1, u64::MAX];
const RATES: [u32; 5] = [1, 2500, 28_000, 50_000, u32::MAX];
const DISTANCES: [u16; 4] = [0, 16, 2064, 4095];
/// Routines that the analysis compares with each other, under the variants that it looks for.
const GROUPS: [(&str, &str, &str); 6] = [
    ("memcpy", "libc vector rep_movsb non_temporal libc_movsb libc_vector", "-"),
    ("memcpy", "libc", "untuned tuned_threshold before_both tuned_both_thresholds"),
    ("memcpy", "libc_non_temporal", "own_threshold tuned_both_thresholds"),
    ("memcpy", "vector rep_movsb non_temporal", "repeated then_read forced"),
    ("memset", "vector_fill rep_stosb non_temporal_fill", "repeated then_read"),
    ("offset-read", "read read_call", "- fresh"),
];

fn pick<T: Copy>(rng: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn odd_points(rng: &mut fastrand::Rng) -> Vec<Value> {
    let mut points = Vec::new();
    for _ in 0..12 {
        let (suite, routines, variants) = pick(rng, &GROUPS);
        let size = pick(rng, &SIZES);
        for routine in routines.split(' ') {
            for variant in variants.split(' ').map(|name| (name != "-").then_some(name)) {
                points.extend(DISTANCES.map(|distance| {
                    json!({"suite": suite, "routine": routine, "variant": variant, "size": size,
                           "distance": distance, "mb_per_s": [pick(rng, &RATES)]})
                }));
            }
        }
    }
    points
}

fn odd_sweep(rng: &mut fastrand::Rng) -> Vec<u32> {
    let (usual, slow) = (pick(rng, &RATES), pick(rng, &RATES));
    let (start, width) = (pick(rng, &[0, 1, 4080]), pick(rng, &[4, 31, 600, 4095]));
    (0..4096).map(|at| if (at + 4096 - start) % 4096 < width { slow } else { usual }).collect()
}

fn odd_report(seed: u64) -> Report {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let mut run = Run::affected(VERMEER_B0).with("/points", odd_points(rng));
    for kind in ThresholdKind::ALL {
        run = run.with(&format!("/system/libc/{}", kind.glibc_name()), pick(rng, &THRESHOLDS));
    }
    let forced = json!({"suite": "memcpy", "routine": "libc_non_temporal", "variant": "forced"});
    run = run.with("/sweeps/-", forced);
    for (index, is_odd) in [rng.bool(), rng.bool(), rng.bool(), rng.bool(), true].iter().enumerate()
    {
        if *is_odd {
            run = run.with(&format!("/sweeps/{index}/mb_per_s"), odd_sweep(rng));
        }
    }
    let control = json!({"suite": "memcpy", "routine": "non_temporal", "variant": "forced",
                         "mb_per_s": vec![9000; 4096]});
    run.with("/sweeps/-", control).report()
}

proptest! {
    #![proptest_config(crate::seeded!(60))]

    #[test]
    fn any_report_has_a_summary_that_reads_back_and_words_for_everything(seed: u64) {
        let report = odd_report(seed);
        let analysis = Analysis::of(&report);
        let summary = Summary::from(&analysis);
        let read_back: Summary = serde_json::from_value(json!(summary)).unwrap();
        prop_assert_eq!(&read_back, &summary);

        let mut words = vec![render::meaning(&summary.verdicts, None).text];
        for &topic in Topic::ALL {
            let verdict = summary.verdicts.on(topic);
            prop_assert_eq!(verdict.cause.is_some(), verdict.status == Status::Inconclusive);
            prop_assert!(verdict.reason.is_some() || verdict.status.is_conclusive());
            words.push(render::sentence(topic, verdict));
        }
        words.extend(render::advice(&analysis).into_iter().map(|advice| advice.text));
        words.extend(render::threshold_notes(&analysis.thresholds));
        words.push(render::threshold_table(&analysis.thresholds).to_text());
        words.extend(render::benchtest_json(&analysis));
        for text in words {
            prop_assert!(!text.contains("NaN") && !text.contains("infx"), "{}", text);
        }
    }
}
