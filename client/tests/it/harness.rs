use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const CLIENT: &str = env!("CARGO_BIN_EXE_offsetbench");
pub(crate) const STATE: &str = ".local/state/offsetbench";
pub(crate) const ID: &str = "11111111-2222-4333-8444-555555555555";

/// A user's home, which is also their working and temporary folder.
pub(crate) struct Home(TempDir);

pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Home {
    pub(crate) fn new() -> Self {
        let home = Self(TempDir::with_prefix("a home ").unwrap());
        fs::write(home.path("small.json"), small_report().to_string()).unwrap();
        home
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs a shell line, with the client as `$CLIENT` and no terminal.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new("setsid");
        command
            .args(["--wait", "bash", "-c", line])
            .env_clear()
            .current_dir(self.0.path())
            .stdin(Stdio::null());
        command.envs([("HOME", self.0.path()), ("TMPDIR", self.0.path())]);
        command.env("CLIENT", CLIENT).env("PATH", std::env::var_os("PATH").unwrap());
        command
    }

    pub(crate) fn run(&self, line: &str) -> Ran {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        Ran {
            code: status.code(),
            out: String::from_utf8(stdout).unwrap(),
            err: String::from_utf8(stderr).unwrap(),
        }
    }

    /// Runs a shell line in a terminal. It types `ahead` at once, and `answer` at the consent prompt.
    pub(crate) fn converse(&self, line: &str, ahead: &str, answer: &str) -> Ran {
        let mut command = self.command(r#"script -qec "$LINE" /dev/null"#);
        command.env("LINE", line).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut keys, mut screen) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        keys.write_all(ahead.as_bytes()).unwrap();
        let (mut shown, mut byte) = (Vec::new(), [0]);
        while screen.read(&mut byte).unwrap() == 1 {
            shown.extend(byte);
            if shown.ends_with(b"[y/N] ") {
                writeln!(keys, "{answer}").unwrap();
            }
        }
        let code = child.wait().unwrap().code();
        Ran { code, out: String::from_utf8(shown).unwrap(), err: String::new() }
    }

    /// Copies one of the real Zen 3 reports here.
    pub(crate) fn add_real_report(&self, fixture: &str, name: &str) {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../report/tests/fixtures/reports");
        fs::copy(format!("{folder}/{fixture}.json"), self.path(name)).unwrap();
    }

    /// Unpacks the system's own glibc into the folder `a build`, as a package of another would lie.
    pub(crate) fn unpack_glibc(&self) {
        let files = "$(ldd $CLIENT | grep -oE '/[^ ]*(libc.so.6|ld-linux-x86-64.so.2)')";
        self.run(&format!("mkdir -p 'a build/usr/lib64' && cp {files} 'a build/usr/lib64'"))
            .ends(0, "");
    }

    pub(crate) fn upload(&self, url: &str) -> Ran {
        self.run(&format!("$CLIENT upload small.json --yes --server {url}"))
    }

    /// Runs a line that starts the client, and gives the report.
    pub(crate) fn measure(&self, line: &str) -> (Value, Ran) {
        let ran = self.run(&format!("{line} --no-upload --output report.json"));
        assert_eq!(ran.code, Some(0), "{}", ran.err);
        (serde_json::from_slice(&fs::read(self.path("report.json")).unwrap()).unwrap(), ran)
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn ends(&self, code: i32, words: &str) {
        assert!(
            self.code == Some(code) && (self.err.contains(words) || self.out.contains(words)),
            "{:?}\n{}{}",
            self.code,
            self.out,
            self.err
        );
    }
}

pub(crate) fn small_report() -> Value {
    json!({
        "format": 1, "id": ID, "measured_on": "2026-01-10", "client": {"version": "0.1.0", "method": 1},
        "cpu": {"cpuid": [{"leaf": 1, "subleaf": 0, "eax": 10_620_688, "ebx": 0, "ecx": 0, "edx": 0}]},
        "system": {"distro": "Debian 12", "hostname": "alice"},
        "points": [{"suite": "future", "routine": "warp", "mb_per_s": [1000, 2000, 3000]}],
    })
}

pub(crate) fn points<'a>(report: &'a Value, suite: &'a str, routine: &'a str) -> Vec<&'a Value> {
    report["points"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|point| point["suite"] == suite && point["routine"] == routine)
        .collect()
}

pub(crate) fn skipped(report: &Value, words: &str) -> bool {
    report["skipped"].to_string().contains(words)
}
