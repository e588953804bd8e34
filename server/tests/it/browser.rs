//! Headless Chromium, through WebDriver.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Site, eventually};

struct Browser<'a> {
    site: &'a Site,
    driver: Child,
    session: String,
}

/// It picks a port that is free for IPv6, and exits if another test holds that number for IPv4.
fn start_driver() -> Option<(Child, u16)> {
    let mut driver = Command::new("chromedriver")
        .arg("--port=0")
        .stdout(Stdio::piped())
        .spawn()
        .expect("chromedriver: run scripts/test");
    let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    let port = lines.find_map(|line| {
        line.split("successfully on port ").nth(1)?.trim_end_matches('.').parse().ok()
    });
    let Some(port) = port else {
        driver.wait().unwrap();
        return None;
    };
    Some((driver, port))
}

impl<'a> Browser<'a> {
    fn open(site: &'a Site) -> Self {
        let (driver, port) = (0..5).find_map(|_| start_driver()).expect("chromedriver listens");
        let mut browser =
            Self { site, driver, session: format!("http://127.0.0.1:{port}/session") };

        let flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync no-proxy-server";
        let mut flags: Vec<_> = flags.split(' ').collect();
        flags.extend(rustix::process::geteuid().is_root().then_some("no-sandbox"));
        let options = json!({"args": flags, "mobileEmulation": {"deviceMetrics": {"width": 360, "height": 740, "touch": false}}});
        let capabilities = json!({"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "ALL"}, "timeouts": {"implicit": 30_000}});
        let session = browser.call("", json!({"capabilities": {"alwaysMatch": capabilities}}));
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    fn call(&self, command: &str, arguments: Value) -> Value {
        self.site.post(&format!("{}{command}", self.session), arguments.to_string()).is(200).json()
            ["value"]
            .take()
    }

    fn evaluate(&self, expression: &str) -> Value {
        self.call("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    /// Focuses an element and presses a key, as a keyboard user would.
    fn press(&self, selector: &str, key: &str) {
        let element = self.call("/element", json!({"using": "css selector", "value": selector}));
        let id = element.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.call(&format!("/element/{id}/value"), json!({"text": key}));
    }

    fn arrives_at(&self, address: &str) {
        let condition =
            format!("location.href.includes('{address}') && document.readyState == 'complete'");
        eventually(address, || (self.evaluate(&condition) == true).then_some(()));
        assert_eq!(
            self.evaluate("document.documentElement.scrollWidth"),
            360,
            "{address} is wider than a phone"
        );
    }
}

impl Drop for Browser<'_> {
    fn drop(&mut self) {
        self.site.request("DELETE", &self.session, &[], b"");
        self.driver.kill().and_then(|()| self.driver.wait()).unwrap();
    }
}

#[test]
fn a_reader_gets_from_the_front_page_to_a_snapshot_by_keyboard_without_errors() {
    const ENTER: &str = "\u{e007}";
    const RIGHT: &str = "\u{e014}";
    let site = Site::start();
    site.upload(&Run::affected(VERMEER_B0), 1, 1);
    let browser = Browser::open(&site);
    browser.call("/url", json!({"url": site.url}));
    browser.arrives_at("/");
    for (control, address) in [
        (".matrix a[href='/cpus/amd-19-21-0']", "/cpus/amd-19-21-0"),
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
    eventually("the button answers", || {
        (browser.evaluate("document.querySelector('#paste .copy').textContent") != "Copy")
            .then_some(())
    });
    assert_eq!(browser.call("/se/log", json!({"type": "browser"})), json!([]));
}
