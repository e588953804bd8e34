//! The read-out and the labels of charts.

use serde_json::json;

use super::driver::{Browser, Visitor};
use crate::harness::{Site, until};

/// The column of the whole-page strip that holds distance 0.
const IN_THE_STRIP: &str = "figure .hover ~ .hover rect:nth-child(65)";
const ESCAPE: &str = "\u{e00c}";

fn reads(browser: &Browser<'_>, start: &str) {
    until(start, || browser.text("figure output").starts_with(start));
}

fn closes(browser: &Browser<'_>) {
    until("the read-out closes", || browser.text("figure output").is_empty());
}

#[test]
fn the_read_out_shows_beside_the_strip_and_leaves_the_browsers_keys_alone() {
    let (site, _) = Site::with_a_run();
    let browser = Browser::open(&site, Visitor::WithMouse);
    browser.visit("/cpus/amd-19-21-0");
    browser.point_at(IN_THE_STRIP, "mouse");
    reads(&browser, "slowest of distances");
    let top =
        |selector| format!("document.querySelector('{selector}').getBoundingClientRect().top");
    let gap = browser.evaluate(&format!("{} - {}", top("figure output"), top(IN_THE_STRIP)));
    assert!(gap.as_f64().unwrap().abs() < 2.0, "{gap}");
    browser.press("body", ESCAPE);
    closes(&browser);

    let is_left_to_the_browser = |alt| {
        let key = json!({"key": "ArrowLeft", "altKey": alt, "cancelable": true});
        browser.evaluate(&format!(
            "document.querySelector('figure').dispatchEvent(new KeyboardEvent('keydown', {key}))"
        ))
    };
    assert_eq!([true, false].map(is_left_to_the_browser), [true, false]);
}

#[test]
fn the_read_out_stays_after_a_tap_until_the_next() {
    let (site, _) = Site::with_a_run();
    let browser = Browser::open(&site, Visitor::WithFinger);
    browser.visit("/cpus/amd-19-21-0");
    browser.point_at(IN_THE_STRIP, "touch");
    reads(&browser, "slowest of distances");
    browser.point_at("h1", "touch");
    closes(&browser);
}

#[test]
fn no_label_is_cut_off_or_covers_a_plot() {
    let site = Site::start();
    let real =
        include_bytes!("../../../../report/tests/fixtures/reports/zen3-glibc2.36-all-suites.json");
    let id = site.send(real, 1, 1).is(201).json()["id"].as_str().unwrap().to_owned();
    site.send(include_bytes!("../../../data/reference/zen3-milan.json"), 2, 2).is(201);
    let browser = Browser::open(&site, Visitor::WithMouse);
    for path in ["/".to_owned(), format!("/runs/{id}"), "/cpus/amd-19-01-1".to_owned()] {
        browser.visit(&path);
        let misplaced = browser.evaluate(
            "[...document.querySelectorAll('.chart text')].filter((label) => {
                const box = label.getBoundingClientRect();
                const chart = label.closest('svg');
                const frame = chart.getBoundingClientRect();
                const plots = [...chart.querySelectorAll('.hover')].map((plot) => plot.getBoundingClientRect());
                const covers = (plot) => box.bottom > plot.top + 1 && box.top < plot.bottom;
                return box.left < frame.left - 1 || box.right > frame.right + 1
                    || (label.matches('.mark') && plots.some(covers));
            }).map((label) => label.textContent)",
        );
        assert_eq!(misplaced, json!([]), "{path}");
    }
    assert_ne!(browser.evaluate("document.querySelectorAll('.chart .mark').length"), 0);
}
