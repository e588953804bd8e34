//! The slow distances beside a window.

use offsetbench_report::analysis::{Analysis, SweepReading};
use offsetbench_report::{Rate, Window};

use crate::{fixture, slowed, window};

fn shoulders(by: impl Fn(usize) -> f64, control: Option<&[Rate]>) -> Vec<Window> {
    let sweep = slowed(|at| if (100..=131).contains(&at) { 25.0 } else { by(at) });
    let reading = SweepReading::of(&sweep, control);
    assert_eq!(reading.slow_ranges().next(), Some(window(100, 131)));
    reading.shoulders.iter().map(|shoulder| shoulder.distances).collect()
}

#[test]
fn a_shoulder_is_four_slow_distances_beside_a_window_that_the_control_lacks() {
    let from_to =
        |first, last, depth| move |at| if (first..=last).contains(&at) { depth } else { 1.0 };
    assert_eq!(shoulders(from_to(132, 135, 1.7), None), [window(132, 135)]);
    assert_eq!(shoulders(from_to(90, 140, 2.5), None), [window(90, 99), window(132, 140)]);
    assert_eq!(shoulders(from_to(132, 134, 2.5), None), []);
    assert_eq!(shoulders(from_to(132, 160, 1.5), None), []);
    assert_eq!(shoulders(from_to(0, 999, 2.1), Some(&slowed(from_to(0, 999, 2.0)))), []);
}

#[test]
fn no_real_run_but_the_zen_4s_has_a_shoulder() {
    for name in [
        "format-1",
        "skylake",
        "sapphire-rapids",
        "zen2-erms",
        "reports/zen3-glibc2.36-all-suites",
        "reports/zen3-glibc2.36-both-windows",
        "reports/zen3-glibc2.39",
        "reports/zen3-glibc2.39-both-windows",
        "reports/zen3-under-strace",
    ] {
        let verdicts = Analysis::of(&fixture(name)).verdicts;
        for shoulders in [verdicts.cpu.shoulders, verdicts.kernel.shoulders] {
            assert_eq!(shoulders, Some(Vec::new()), "{name}");
        }
    }
}
