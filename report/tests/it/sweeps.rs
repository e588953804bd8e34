use offsetbench_report::analysis::SweepReading;
use offsetbench_report::{Distance, Status, Window};
use proptest::prelude::*;

use crate::builder::real_sweep;
use crate::{slowed, window};

fn windows(reading: &SweepReading) -> Vec<Window> {
    reading.windows.iter().map(|slow| slow.window).collect()
}

#[test]
fn real_sweeps_give_their_known_window_and_slowdown() {
    let control = real_sweep("vector-4096");
    for (name, slowdown) in [
        ("rep_movsb-4096", "24.4"),
        ("rep_movsb-4096-busy", "24.4"),
        ("glibc2.36-4096", "23.8"),
        ("read-32768", "7.1"),
        ("read-32768-busy", "7.1"),
        ("rep_movsq-4096", "3.3"),
        ("musl-4096", "3.0"),
    ] {
        for control in [None, Some(&control[..])] {
            let reading = SweepReading::of(&real_sweep(name), control);
            assert_eq!(
                (reading.status(), windows(&reading)),
                (Status::Affected, vec![window(1, 31)]),
                "{name}"
            );
            assert_eq!(format!("{:.1}", reading.worst().unwrap().slowdown), slowdown, "{name}");
        }
    }
}

#[test]
fn real_vector_sweeps_have_no_window_and_a_spoilt_sweep_is_inconclusive() {
    for name in ["vector-4096", "vector-4096-busy"] {
        let reading = SweepReading::of(&real_sweep(name), None);
        assert_eq!((reading.status(), windows(&reading)), (Status::NotAffected, vec![]));
    }
    assert_eq!(
        SweepReading::of(&real_sweep("read-65536-spoilt"), None).status(),
        Status::Inconclusive
    );
}

#[test]
fn the_thresholds_are_where_the_method_says() {
    let status = |depth, last| {
        SweepReading::of(&slowed(|d| if (1..=last).contains(&d) { depth } else { 1.0 }), None)
            .status()
    };
    assert_eq!(
        [status(1.6, 31), status(1.8, 31), status(2.0, 31)],
        [Status::NotAffected, Status::Inconclusive, Status::Affected]
    );
    assert_eq!([status(20.0, 3), status(20.0, 4)], [Status::NotAffected, Status::Affected]);
}

#[test]
fn a_shoulder_or_an_aligned_hole_does_not_change_the_window() {
    let shouldered = slowed(|d| match d {
        1..=31 => 20.0,
        32..=64 => 2.6,
        _ => 1.0,
    });
    assert_eq!(windows(&SweepReading::of(&shouldered, None)), [window(1, 31)]);
    let holed = slowed(|d| if (1..=127).contains(&d) && d % 32 != 0 { 9.0 } else { 1.0 });
    assert_eq!(windows(&SweepReading::of(&holed, None)), [window(1, 127)]);
}

#[test]
fn jitter_does_not_split_a_shallow_window_but_a_fast_distance_does() {
    let with_27_at = |slowdown| {
        let by = |d| match d {
            27 => slowdown,
            1..=31 => 1.95,
            _ => 1.0,
        };
        windows(&SweepReading::of(&slowed(by), None))
    };
    assert_eq!(with_27_at(1.55), [window(1, 31)]);
    assert_eq!(with_27_at(1.0), [window(1, 26), window(28, 31)]);
}

#[test]
fn a_window_may_be_wider_than_half_the_page() {
    let reading =
        SweepReading::of(&slowed(|d| if (100..=3500).contains(&d) { 5.0 } else { 1.0 }), None);
    assert_eq!(
        (windows(&reading), reading.worst().unwrap().slowdown),
        (vec![window(100, 3500)], 5.0)
    );
}

#[test]
fn a_dip_that_the_control_shares_is_no_window_and_hides_none() {
    let aliasing = |d| if (32..=600).contains(&d) { 2.3 } else { 1.0 };
    let control = slowed(|d| if (256..=500).contains(&d) { 2.0 } else { 1.0 });
    let shared = SweepReading::of(&slowed(aliasing), Some(&control));
    assert_eq!(
        (shared.status(), shared.shared_dip.unwrap().window),
        (Status::NotAffected, window(32, 600))
    );
    let both = SweepReading::of(
        &slowed(|d| if (1..=31).contains(&d) { 20.0 } else { aliasing(d) }),
        Some(&control),
    );
    assert_eq!((both.status(), windows(&both)), (Status::Affected, vec![window(1, 31)]));
}

#[test]
fn a_dip_that_is_clean_beside_its_control_is_never_affected_however_little_the_control_dips() {
    for hundredths in 100..=200 {
        let control_dip = f64::from(hundredths) / 100.0;
        let dipped = |by| slowed(|d| if (32..=600).contains(&d) { by } else { 1.0 });
        let reading = SweepReading::of(&dipped(control_dip * 1.55), Some(&dipped(control_dip)));
        assert_ne!(reading.status(), Status::Affected, "{control_dip}");
    }
}

proptest! {
    #![proptest_config(crate::seeded!(300))]

    #[test]
    fn planted_windows_are_found_exactly(
        seed: u64,
        start in 0..4096i64,
        plan in prop::collection::vec((4..400i64, 20..500i64, 3.0..30.0f64), 0..4),
    ) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut at, mut planted, mut depths) = (start, Vec::new(), vec![1.0; 4096]);
        for (width, gap, depth) in plan {
            planted.push(window(at, at + width - 1));
            (at..at + width).for_each(|d| depths[d as usize % 4096] = depth);
            at += width + gap;
        }
        // Jitter everywhere, and single distances that interference spoilt.
        for distance in Distance::all() {
            let near = planted.iter().any(|window| window.widened(8).contains(distance));
            let spoilt = !near && distance.index() % 4 == 0 && rng.u8(..30) == 0;
            depths[distance.index()] *= 0.9 + 0.2 * rng.f64() + if spoilt { 9.0 * rng.f64() } else { 0.0 };
        }
        let reading = SweepReading::of(&slowed(|d| depths[d]), None);
        planted.sort();
        prop_assert_eq!(reading.status(), if planted.is_empty() { Status::NotAffected } else { Status::Affected });
        prop_assert_eq!(windows(&reading), planted);
    }

    #[test]
    fn noise_alone_is_never_affected(seed: u64, share in 0.03..0.45f64) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let depths: Vec<_> = (0..4096).map(|_| if rng.f64() < share { 2.0 + 9.0 * rng.f64() } else { 1.0 }).collect();
        prop_assert_eq!(SweepReading::of(&slowed(|d| depths[d]), None).status(), Status::Inconclusive);
    }
}
