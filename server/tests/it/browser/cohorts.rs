//! The widest tables of the site, on a narrow screen.

use super::driver::{Browser, ENTER, Visitor};
use crate::population::Population;

#[test]
fn the_tables_of_a_mixed_population_fit_360_pixels() {
    const OVERFLOWING: &str = "[...document.querySelectorAll('.grid td, .matrix td, .runs td')]
        .filter(cell => cell.getBoundingClientRect().right > 360 || cell.scrollWidth > cell.clientWidth + 1)
        .map(cell => cell.textContent)";
    const IS_OPEN: &str = "document.querySelector('.more').offsetHeight > 0";
    let Population { site, .. } = Population::mixed();
    let browser = Browser::open(&site, Visitor::WithoutJavaScript);
    for path in [
        "/cpus",
        "/libc",
        "/families/zen-3",
        "/cpus/amd-19-21-0",
        "/thresholds",
        "/families/zen-3/case",
    ] {
        browser.visit(path);
        assert_eq!(browser.evaluate(IS_OPEN), false);
        browser.press(".opener summary", ENTER);
        assert_eq!(browser.evaluate(IS_OPEN), true);
        assert_eq!(browser.evaluate(OVERFLOWING), serde_json::json!([]), "{path}");
    }
}
