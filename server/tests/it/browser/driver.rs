//! Headless Chromium on a screen 360 pixels wide, through WebDriver.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::harness::{Site, until};

pub(super) const ENTER: &str = "\u{e007}";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Visitor {
    WithMouse,
    WithFinger,
    WithoutJavaScript,
}

pub(super) struct Browser<'a> {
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
    pub(super) fn open(site: &'a Site, visitor: Visitor) -> Self {
        let (driver, port) = (0..5).find_map(|_| start_driver()).expect("chromedriver listens");
        let mut browser =
            Self { site, driver, session: format!("http://127.0.0.1:{port}/session") };

        let flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync no-proxy-server";
        let mut flags: Vec<_> = flags.split(' ').collect();
        flags.extend(rustix::process::geteuid().is_root().then_some("no-sandbox"));
        let screen = json!({"width": 360, "height": 740, "touch": visitor == Visitor::WithFinger});
        let mut options = json!({"args": flags, "mobileEmulation": {"deviceMetrics": screen}});
        if visitor == Visitor::WithoutJavaScript {
            const BLOCK: u8 = 2;
            options["prefs"] =
                json!({"profile.managed_default_content_settings.javascript": BLOCK});
        }
        let capabilities = json!({"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "ALL"}, "timeouts": {"implicit": 30_000}});
        let session = browser.call("", json!({"capabilities": {"alwaysMatch": capabilities}}));
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    pub(super) fn call(&self, command: &str, arguments: Value) -> Value {
        self.site.post(&format!("{}{command}", self.session), arguments.to_string()).is(200).json()
            ["value"]
            .take()
    }

    pub(super) fn evaluate(&self, expression: &str) -> Value {
        self.call("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    pub(super) fn visit(&self, path: &str) {
        self.call("/url", json!({"url": format!("{}{path}", self.site.url)}));
        self.arrives_at(path);
    }

    /// Waits for the element to appear.
    fn element(&self, selector: &str) -> Value {
        self.call("/element", json!({"using": "css selector", "value": selector}))
    }

    /// Focuses an element and presses keys, as a keyboard user would.
    pub(super) fn press(&self, selector: &str, keys: &str) {
        let element = self.element(selector);
        let id = element.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.call(&format!("/element/{id}/value"), json!({"text": keys}));
    }

    pub(super) fn text(&self, selector: &str) -> String {
        let script =
            json!({"script": "return arguments[0].textContent", "args": [self.element(selector)]});
        self.call("/execute/sync", script).as_str().unwrap().into()
    }

    /// Moves a `mouse` to the middle of an element, or taps there with a `touch`.
    pub(super) fn point_at(&self, selector: &str, pointer: &str) {
        let element = self.element(selector);
        let scroll = "arguments[0].scrollIntoView({block: 'center'})";
        self.call("/execute/sync", json!({"script": scroll, "args": [element]}));
        let mut steps = vec![json!({"type": "pointerMove", "origin": element, "x": 0, "y": 0})];
        if pointer == "touch" {
            steps.extend(
                ["pointerDown", "pointerUp"].map(|step| json!({"type": step, "button": 0})),
            );
        }
        let source = json!({"type": "pointer", "id": pointer, "parameters": {"pointerType": pointer}, "actions": steps});
        self.call("/actions", json!({"actions": [source]}));
    }

    pub(super) fn arrives_at(&self, address: &str) {
        let condition =
            format!("location.href.includes('{address}') && document.readyState == 'complete'");
        until(address, || self.evaluate(&condition) == true);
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
