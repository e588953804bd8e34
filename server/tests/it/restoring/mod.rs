//! A restore from a backup does not bring back what was deleted or hidden since.

mod commands;
mod faults;
mod managed;
mod opening;
mod records;
mod released;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Ran, SERVER, Site, run};

/// The line of the manual that starts with `start`, for a shell in `folder`.
fn documented(start: &str, folder: &Path) -> Command {
    let manual = include_str!("../../../../docs/operations.md");
    let mut lines = manual.lines().map(|line| line.trim_start_matches("$ "));
    let line = lines.find(|line| line.starts_with(start)).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-ec", &line.replacen("offsetbench-server", SERVER, 1)]).current_dir(folder);
    shell
}

/// With `pg_dump`, into the site's folder.
fn dump_by_hand(site: &Site) {
    run(documented("pg_dump ", site.folder.path()).env("OLD", &site.database_url)).ends(true, "");
}

/// Of the dump in `folder`.
fn restore_by_hand(folder: &Path, database_url: &str) -> Ran {
    loop {
        let ran = run(documented("pg_restore ", folder).env("NEW", database_url));
        // Beside a running server, either may have to give way.
        if !ran.text.contains("deadlock") {
            return ran;
        }
    }
}

fn record(site: &Site) -> PathBuf {
    let files = fs::read_dir(site.withdrawals()).unwrap().map(|file| file.unwrap().path());
    files.min_by_key(|path| path.extension().is_none_or(|extension| extension != "jsonl")).unwrap()
}

/// One point and no sweep, which costs next to nothing to judge.
fn small_run() -> Run {
    static TEMPLATE: std::sync::LazyLock<Run> = std::sync::LazyLock::new(|| {
        Run::affected(VERMEER_B0).with("/sweeps", json!([])).with("/points", json!([]))
    });
    let rates = [fastrand::u32(100..999), fastrand::u32(100..999), fastrand::u32(100..999)];
    let point = json!({"suite": "memcpy", "routine": "libc", "size": 64, "mb_per_s": rates});
    TEMPLATE.copied().with("/points/-", point)
}

fn status(site: &Site, run: &Run) -> u16 {
    site.get(&format!("/api/v1/runs/{}", run.id())).status
}
