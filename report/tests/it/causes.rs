//! Each verdict names the right cause.

use offsetbench_report::analysis::{Analysis, Placement};
use offsetbench_report::{Cause, Report, Status, Summary, Verdicts, limits};
use serde_json::{Value, json};

use crate::builder::{Run, VERMEER_B0};
use crate::real_report;

fn verdicts(run: &Run) -> Verdicts {
    Summary::of(&run.report()).verdicts
}

fn sweep_with(slowdown_at: impl Fn(usize) -> f64) -> Vec<u32> {
    (0..4096).map(|distance| (50_000.0 / slowdown_at(distance)) as u32).collect()
}

fn window_of(depth: f64) -> Vec<u32> {
    sweep_with(|distance| if (1..=31).contains(&distance) { depth } else { 1.0 })
}

/// A Zen 3 whose libc has no window, except that at the slow distance it is slower by `slowdown_at`.
fn with_libc_slowed(slowdown_at: impl Fn(u64) -> f64) -> Run {
    let mut run = Run::affected(VERMEER_B0).with("/sweeps/2/mb_per_s", window_of(1.0));
    for point in run.0["points"].as_array_mut().unwrap() {
        if point["routine"] == "libc" && point["distance"] == 16 {
            let slowdown = slowdown_at(point["size"].as_u64().unwrap());
            point["mb_per_s"] = json!([(50_000.0 / slowdown) as u32]);
        }
    }
    run
}

fn point(routine: &str, size: u64, distance: u16, rate: u32) -> Value {
    let suite = if routine.starts_with("read") { "offset-read" } else { "memcpy" };
    json!({"suite": suite, "routine": routine, "size": size, "distance": distance, "mb_per_s": [rate]})
}

#[test]
fn a_real_glibc_2_39_is_not_blamed_for_its_non_temporal_loop() {
    let verdicts = Summary::of(&real_report("zen3-glibc2.39")).verdicts;
    assert_eq!(verdicts.cpu.status, Status::Affected);
    assert_eq!((verdicts.libc.status, verdicts.libc.sizes), (Status::NotAffected, Some(vec![])));
}

#[test]
fn a_real_run_under_strace_cannot_clear_read() {
    let kernel = Summary::of(&real_report("zen3-under-strace")).verdicts.kernel;
    assert_eq!((kernel.status, kernel.cause), (Status::Inconclusive, Some(Cause::Overhead)));
    assert!(kernel.reason.unwrap().contains("87% of each read's time"));
}

#[test]
fn slow_sizes_end_where_libc_leaves_rep_movsb() {
    let sizes = |start: u64, stop: u64, non_temporal: u64| {
        let run = with_libc_slowed(|size| if size > 2112 { 20.0 } else { 1.0 })
            .with("/system/libc/rep_movsb_threshold", start)
            .with("/system/libc/rep_movsb_stop_threshold", stop)
            .with("/system/libc/non_temporal_threshold", non_temporal);
        let libc = verdicts(&run).libc;
        json!([libc.sizes, libc.approximate])
    };
    assert_eq!(sizes(2112, 524_288, 524_288), json!([[[2113, 524_287]], false]));
    // Where the ranges overlap, `rep movsb` comes first.
    assert_eq!(sizes(2112, 524_288, 20_000), json!([[[2113, 524_287]], false]));
    // A threshold printed as 0 says nothing.
    assert_eq!(sizes(0, 0, 0), json!([[[2113, 1 << 20]], true]));
}

#[test]
fn a_dear_call_spoils_every_read_verdict_but_affected() {
    // A swept read takes 0.66 microseconds, and the empty ones 0.51 and 0.26.
    let (dear, cheap) = (500, 1000);
    let kernel = |depth: f64, empty_read_rate: u32| {
        let run = Run::clean(VERMEER_B0)
            .with("/sweeps/3/mb_per_s", window_of(depth))
            .with("/points/-", point("read_call", 256, 0, empty_read_rate));
        let kernel = verdicts(&run).kernel;
        (kernel.status, kernel.cause)
    };
    assert_eq!(kernel(1.0, cheap), (Status::NotAffected, None));
    assert_eq!(kernel(1.8, cheap), (Status::Inconclusive, Some(Cause::Mild)));
    assert_eq!(kernel(1.0, dear), (Status::Inconclusive, Some(Cause::Overhead)));
    assert_eq!(kernel(1.8, dear), (Status::Inconclusive, Some(Cause::Overhead)));
    assert_eq!(kernel(2.5, dear), (Status::Affected, None));
}

#[test]
fn libc_is_mild_at_several_sizes_but_one_such_size_is_noise() {
    let libc = |first, last| {
        let slowdown_at = |size| if (first..=last).contains(&size) { 1.8 } else { 1.0 };
        verdicts(&with_libc_slowed(slowdown_at)).libc
    };
    let mild = libc(2113, 65_536);
    assert_eq!((mild.cause, mild.slowdown, mild.word()), (Some(Cause::Mild), Some(1.8), "mild"));
    assert_eq!(json!(mild.sizes), json!([[2113, 65_536]]));
    assert_eq!(libc(65_536, 65_536).cause, Some(Cause::Noise));
}

#[test]
fn a_mild_cpu_does_not_keep_a_clean_libc_from_its_verdict() {
    let verdicts = verdicts(&Run::clean(VERMEER_B0).with("/sweeps/0/mb_per_s", window_of(1.8)));
    assert!(verdicts.cpu.is_mild());
    assert_eq!(verdicts.libc.status, Status::NotAffected);
}

#[test]
fn a_window_over_distance_0_keeps_its_slow_sizes() {
    // The middle of 4090..38 is 16, where the ladder has its slow points.
    let wrapping = sweep_with(|distance| if (38..4090).contains(&distance) { 1.0 } else { 20.0 });
    for aligned_rate in [2500, 50_000] {
        let mut run = Run::affected(VERMEER_B0).with("/sweeps/0/mb_per_s", wrapping.clone());
        for point in run.0["points"].as_array_mut().unwrap() {
            if point["distance"] == 0 && point["routine"] == "libc" {
                point["mb_per_s"] = json!([aligned_rate]);
            }
        }
        let report = run.report();
        let analysis = Analysis::of(&report);
        let reading = analysis.cpu_sweep.as_ref().map(|sweep| &sweep.reading);
        assert_eq!(Placement::Slow.distance(reading).index(), 16);
        assert_eq!(json!(analysis.verdicts.libc.sizes()), json!([[2113, 524_287]]));
    }
}

#[test]
fn a_summary_keeps_to_its_limit_of_ranges_and_calls_nothing_slow_fast() {
    let comb = sweep_with(|distance| if (8..16).contains(&(distance % 32)) { 20.0 } else { 1.0 });
    let mut points = Vec::new();
    for size in 1..=2000 {
        points.push(point("libc", size, 16, if size % 2 == 0 { 2500 } else { 50_000 }));
        points.push(point("libc", size, 2064, 50_000));
        points.push(point("vector", size, 16, 50_000));
    }
    let run = Run::affected(VERMEER_B0).with("/sweeps/3/mb_per_s", comb).with("/points", points);
    let summary = Summary::of(&Report::from_json(&run.bytes()).unwrap());
    assert!(json!(summary).to_string().len() < 3000);

    let Verdicts { libc, kernel, .. } = summary.verdicts;
    let (sizes, windows) = (libc.sizes.unwrap(), kernel.windows.unwrap());
    assert_eq!((sizes.len(), windows.len()), (limits::RANGES, limits::RANGES));
    assert_eq!(json!([sizes.last(), sizes.first()]), json!([[32, 2000], [2, 2]]));
    assert_eq!(json!(windows.last()), json!([488, 4079]));
    assert_eq!((libc.approximate, kernel.approximate), (Some(true), Some(true)));
}
