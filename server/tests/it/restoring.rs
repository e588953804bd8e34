//! A restore from a backup does not bring back what was deleted or hidden since.

use std::fs;
use std::process::Command;

use crate::builder::{Run, VERMEER_B0};
use crate::database::Database;
use crate::harness::{SERVER, Site, eventually, key, run};
use crate::uploads::gzip;

/// Runs the line of the manual that starts with `command`.
fn as_documented(command: &str, site: &Site, old: &str, new: &str) -> String {
    let manual = include_str!("../../../docs/operations.md");
    let line = manual.lines().find(|line| line.starts_with(command)).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-ec", &line.replacen("offsetbench-server", SERVER, 1)]);
    let ran = run(shell.current_dir(site.folder.path()).env("OLD", old).env("NEW", new));
    ran.ends(true, "");
    ran.text
}

#[test]
fn deletions_and_hides_are_applied_again_from_the_log() {
    let site = Site::start();
    let template = Run::affected(VERMEER_B0);
    let runs: [Run; 7] = std::array::from_fn(|_| template.again());
    for (sender, run) in (1..).zip(&runs) {
        site.upload(run, sender, sender);
    }
    let [deleted, all_deleted, hidden, of_machine, of_network, pardoned, kept] = &runs;
    let snapshot = site.freeze("/cpus");
    let moderate = |action, kind, id| site.admin(&[action, kind, id, "--reason", "private words"]);
    moderate("hide", "run", pardoned.id()).ends(true, "hidden");
    let empty = Database::new();
    let (old, new) = (site.database_url.clone(), empty.url.clone());
    as_documented("pg_dump ", &site, &old, &new);

    site.delete(deleted.id(), &key(1)).is(204);
    let bearer = format!("Bearer {}", key(2));
    site.request("DELETE", "/api/v1/my/runs", &[("authorization", &bearer)], b"").is(200);
    let (later, later_spam) = (template.again(), template.again());
    site.delete(later.id(), &site.upload(&later, 8, 8)).is(204);
    site.upload(&later_spam, 9, 9);
    for (action, kind, id) in [
        ("hide", "run", hidden.id()),
        ("hide", "machine", of_machine.id()),
        ("hide", "network", of_network.id()),
        ("hide", "network", later_spam.id()),
        ("hide", "snapshot", &snapshot),
        ("restore", "run", pardoned.id()),
    ] {
        moderate(action, kind, id).ends(true, kind);
    }
    let log = eventually("all are logged", || {
        Some(site.log()).filter(|log| log.matches("takedown").count() == 10)
    });
    assert!(!log.contains("private words"));

    // Newest first and behind a prefix, as `journalctl --reverse` would give it.
    let journal: String = log.lines().rev().map(|line| format!("host a[7]: {line}\n")).collect();
    fs::write(site.folder.path().join("server.log"), journal).unwrap();
    as_documented("pg_restore ", &site, &old, &new);
    let reapply = || as_documented("offsetbench-server reapply ", &site, &old, &new);
    assert!(reapply().contains("Deletions: 3 in the log, 2 applied. Hides and restores: 6"));
    assert!(reapply().contains("Deletions: 3 in the log, 0 applied"));

    let restored = Site::start_with(&["--database-url", &new]);
    for (status, runs) in [
        (410, &[deleted, all_deleted, &later][..]),
        (404, &[hidden, of_machine, of_network]),
        (200, &[pardoned, kept]),
    ] {
        for run in runs {
            restored.get(&format!("/runs/{}", run.id())).is(status);
        }
    }
    restored.get(&snapshot).is(404);
    assert_eq!(restored.dump(), site.dump());
    assert_eq!(restored.send(&later_spam.bytes(), 9, 9).is(201).json()["hidden"], true);
}

#[test]
fn a_log_that_cannot_be_read_is_never_taken_for_an_empty_one() {
    let (site, first) = (Site::start(), Run::affected(VERMEER_B0));
    site.delete(first.id(), &site.upload(&first, 1, 1)).is(204);
    let path = site.folder.path().join("given.log");
    let reapply = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        site.admin(&["reapply", path.to_str().unwrap()])
    };
    let log = site.log();
    reapply(&gzip(log.repeat(9).as_bytes())).ends(false, "unpack it");
    site.admin(&["reapply", "absent.log"]).ends(false, "cannot read absent.log");
    reapply(log.replace('\n', "\r\n").as_bytes()).ends(true, "Deletions: 1 in the log");

    let cut_off = &log[..log.rfind(r#""at":"#).unwrap()];
    let damaged = reapply(format!("{cut_off}\n{log}").as_bytes());
    damaged.ends(false, &format!("given.log, line {}", cut_off.lines().count()));
    damaged.ends(false, "Deletions: 1 in the log");
}
