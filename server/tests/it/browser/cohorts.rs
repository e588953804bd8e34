//! The widest tables and charts of the site, on a narrow screen.

use super::driver::{Browser, ENTER, Visitor};
use crate::summaries::mixed_site;

#[test]
fn the_tables_and_charts_of_a_mixed_population_fit_360_pixels() {
    const OVERFLOWING: &str = "[...document.querySelectorAll('.grid td, .runs td')]
        .filter(cell => cell.getBoundingClientRect().right > 360 || cell.scrollWidth > cell.clientWidth + 1)
        .map(cell => cell.textContent)";
    const CLIPPED: &str = "[...document.querySelectorAll('.chart text')].filter(label => {
            const [box, frame] = [label, label.closest('svg')].map(own => own.getBoundingClientRect());
            return box.left < frame.left - 1 || box.right > frame.right + 1 || label.textContent.endsWith('…');
        }).map(label => label.textContent)";
    const IS_OPEN: &str = "document.querySelector('.more').offsetHeight > 0";
    let site = mixed_site();
    let browser = Browser::open(&site, Visitor::WithoutJavaScript);
    for path in [
        "/cpus",
        "/libc",
        "/families/zen-3",
        "/cpus/amd-19-21-0",
        "/",
        "/compare?cohort=family:zen-3&cohort=cpu:amd-19-50-0",
    ] {
        browser.visit(path);
        assert_eq!(browser.evaluate(IS_OPEN), false);
        browser.press(".opener summary", ENTER);
        assert_eq!(browser.evaluate(IS_OPEN), true);
        assert_eq!(browser.evaluate(OVERFLOWING), serde_json::json!([]), "{path}");
        assert_eq!(browser.evaluate(CLIPPED), serde_json::json!([]), "{path}");
    }
}
