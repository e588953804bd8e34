//! From one page to the next, as visitors go.

use offsetbench_report::analysis::Tunable;
use serde_json::json;

use super::driver::{Browser, ENTER, Visitor};
use crate::harness::{Site, until};

#[test]
fn a_reader_gets_from_the_front_page_to_a_snapshot_by_keyboard_without_errors() {
    const RIGHT: &str = "\u{e014}";
    let (site, _) = Site::with_a_run();
    let browser = Browser::open(&site, Visitor::WithMouse);
    browser.visit("/");
    for (control, address) in [
        (".grid a[href='/cpus/amd-19-21-0']", "/cpus/amd-19-21-0"),
        ("#runs a", "/runs/"),
        (".trail a[href='/families/zen-3']", "/families/zen-3"),
        (".tabs a[href$=microcode]", "by=microcode"),
        ("form[action='/snapshots'] button", "/snapshots/"),
    ] {
        browser.press(control, ENTER);
        browser.arrives_at(address);
    }
    browser.press("figure", RIGHT);
    assert!(
        browser
            .evaluate("document.querySelector('output').textContent")
            .as_str()
            .unwrap()
            .starts_with("distance 4073")
    );
    browser.press("#paste .copy", ENTER);
    until("the button answers", || {
        browser.evaluate("document.querySelector('#paste .copy').textContent") != "Copy"
    });
    assert_eq!(browser.call("/se/log", json!({"type": "browser"})), json!([]));
}

#[test]
fn a_product_name_leads_to_the_fix_without_javascript() {
    let (site, _) = Site::with_a_run();
    let browser = Browser::open(&site, Visitor::WithoutJavaScript);
    browser.visit("/");
    browser.press("form[role=search] input", &format!("my ryzen 5900x{ENTER}"));
    browser.arrives_at("/lookup");
    assert_eq!(browser.evaluate("location.search"), "");
    assert_eq!(browser.text(".matches .status"), "affected, 24x");

    // Back gives the list and the filled form, and does not ask to send it again.
    browser.press(".matches a", ENTER);
    browser.arrives_at("/cpus/amd-19-21-0");
    browser.call("/back", json!({}));
    browser.arrives_at("/lookup");
    assert_eq!(browser.text("textarea"), "my ryzen 5900x");

    browser.press(".matches a", ENTER);
    browser.arrives_at("/cpus/amd-19-21-0");
    browser.press("main a[href$='/fix']", ENTER);
    browser.arrives_at("/fix");
    assert!(browser.text("#line code").contains(Tunable::REP_MOVSB_OFF.setting()));
    assert!(browser.text("#confirm ~ .copyable code").starts_with("offsetbench check -- "));
    // The script would have shown these buttons.
    assert_eq!(browser.evaluate("document.querySelector('.copy').hidden"), true);
}

#[test]
fn back_from_a_stepping_returns_to_the_paste() {
    let site = Site::start();
    let browser = Browser::open(&site, Visitor::WithoutJavaScript);
    browser.visit("/lookup");
    browser.press("textarea", "CPUID: 0x00A70F41");
    browser.press(".paste button", ENTER);
    browser.arrives_at("/cpus/amd-19-74-1");
    browser.call("/back", json!({}));
    browser.arrives_at("/lookup");
    assert_eq!(browser.evaluate("document.querySelector('textarea').value"), "CPUID: 0x00A70F41");
}
