//! A snapshot of each kind of chart.

use offsetbench_report::{Distance, Size, Window};

use super::{Chart, Curve, Line, SweepChart, size_chart};

fn window(first: i64, last: i64) -> Window {
    Window::new(Distance::wrapping(first), Distance::wrapping(last))
}

fn line(label: &str, points: &[(f64, f64)]) -> Line {
    Line { label: label.into(), points: points.to_vec(), spread: Vec::new() }
}

/// 55 GB/s, and 2.7 at distances 1 to 31.
fn dipping_curve() -> Curve {
    let mut values = vec![55.0; Distance::COUNT];
    values[1..=31].fill(2.7);
    Curve { label: "rep movsb".into(), values, spread: Vec::new() }
}

/// The SVG with only the first and the last column of each read-out, which has hundreds.
fn abridged(chart: &Chart) -> String {
    const BETWEEN_COLUMNS: &str = "</title></rect><rect ";
    let abridge = |part: &str| {
        let columns: Vec<_> = part.split(BETWEEN_COLUMNS).collect();
        match columns[..] {
            [first, .., last] => {
                format!("{first}</title></rect><!-- {} in all --><rect {last}", columns.len())
            }
            _ => part.to_owned(),
        }
    };
    chart.svg.split_inclusive("</g>").map(abridge).collect()
}

#[test]
fn a_sweep() {
    let band = Curve {
        label: "vector".into(),
        values: vec![60.0; Distance::COUNT],
        spread: vec![(50.0, 70.0); Distance::COUNT],
    };
    let chart = SweepChart {
        name: "sweep",
        title: "4096-byte copies",
        unit: "GB/s",
        curves: vec![dipping_curve(), band],
        windows: vec![window(1, 31)],
        shoulders: Vec::new(),
        marks: &[(0x10, "malloc"), (0x30, "CPython"), (0x740, "far away")],
    };
    insta::assert_snapshot!(abridged(&chart.draw().unwrap()));
}

#[test]
fn the_strip_reads_out_the_distances_that_a_point_stands_for() {
    let curves = vec![dipping_curve()];
    let chart = SweepChart {
        name: "",
        title: "",
        unit: "",
        curves,
        windows: vec![window(1, 31)],
        shoulders: Vec::new(),
        marks: &[],
    };
    let svg = chart.draw().unwrap().svg;
    assert!(svg.contains("<title>distance 0\nrep movsb: 55.0</title>"));
    assert!(svg.contains("<title>slowest of distances 0 to 15\nrep movsb: 2.70</title>"));
    assert!(!svg.contains("<title>distance 0\nrep movsb: 2.70"));
}

#[test]
fn a_ladder() {
    let points = [(64.0, 20.0), (2112.0, 80.0), (2113.0, 3.0), (65536.0, 3.2), (262_144.0, 3.1)];
    let thresholds = [("from".into(), Size(2112)), ("stop".into(), Size::kib(256))];
    let lines = vec![line("memcpy <slow>", &points)];
    let chart = size_chart(("ladder", "By size"), "GB/s", lines, &thresholds, Some(1.0));
    insta::assert_snapshot!(abridged(&chart.unwrap()));
}

#[test]
fn a_download() {
    let lines = vec![line("Milan", &[(4096.0, 12.7)])];
    let chart = size_chart(("ladder", "memcpy <by size>"), "GB/s", lines, &[], None).unwrap();
    let address = format!("https://example.org/compare?{}", "cohort=family:zen-3&".repeat(3));
    insta::assert_snapshot!(chart.to_file(&["Zen 3, as of 2026-01-10".into(), address]));
}
