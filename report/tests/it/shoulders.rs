//! The slow distances beside a window, and what is said of one distance.

use offsetbench_report::analysis::{Analysis, SweepReading, Zone, next_clear};
use offsetbench_report::{Distance, Rate, Size, Topic, Verdicts, Window, render};

use crate::fixture;

fn window(first: i64, last: i64) -> Window {
    Window::new(Distance::wrapping(first), Distance::wrapping(last))
}

fn slowed(by: impl Fn(usize) -> f64) -> Vec<Rate> {
    (0..Distance::COUNT).map(|distance| Rate::rounded(50_000.0 / by(distance))).collect()
}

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
        let verdicts = Verdicts::from(&Analysis::of(&fixture(name)));
        for shoulders in [verdicts.cpu.shoulders, verdicts.kernel.shoulders] {
            assert_eq!(shoulders, Some(Vec::new()), "{name}");
        }
    }
}

#[test]
fn the_zen_4s_shoulder_is_in_its_sentence_and_its_csv() {
    let report = fixture("zen4");
    let analysis = Analysis::of(&report);
    let sentence = render::sentence(Topic::Cpu, &Verdicts::from(&analysis).cpu);
    assert!(sentence.contains("1..15") && sentence.contains("shoulder of 2.3x at 16..31"));
    let mut csv = Vec::new();
    render::write_run_csv(&analysis, &[], &mut csv).unwrap();
    assert!(str::from_utf8(&csv).unwrap().contains(r#""cpu.shoulders","2.3x at 16..31""#));
}

#[test]
fn mallocs_offset_on_the_zen_4_is_told_as_it_was_measured() {
    let report = fixture("zen4");
    let analysis = Analysis::of(&report);
    let at = |topic, distance| analysis.at(topic, Distance::wrapping(distance)).unwrap();
    let zones = [15, 16, 32].map(|distance| at(Topic::Cpu, distance).zone);
    assert_eq!(zones, [Zone::Window, Zone::Shoulder, Zone::Clear]);
    assert_eq!(at(Topic::Libc, 16).zone, Zone::Shoulder);
    assert_eq!(at(Topic::Kernel, 16).size, Size::mib(64));

    let sentence = |offset| render::offset_sentence(&analysis, "It", Distance::wrapping(offset));
    let words = "past the window's edge, where a read() of 64 MiB was 1.9x slower.";
    assert!(sentence(0x10).unwrap().ends_with(words));
    assert!(sentence(0x30).unwrap().ends_with("at 0x30, outside the window."));
}

#[test]
fn a_buffer_is_sent_to_a_cache_line_well_past_the_window_and_its_shoulder() {
    let slow = [window(1, 15), window(16, 70)];
    assert_eq!(next_clear(&slow[..1], Distance::wrapping(8)).index(), 128);
    assert_eq!(next_clear(&slow, Distance::wrapping(8)).index(), 192);
}
