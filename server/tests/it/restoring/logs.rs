//! `reapply` with a server's log, for when its record is lost.

use std::fs;

use super::{documented, dump_by_hand, moderate, restore_by_hand, small_run, status};
use crate::builder::{Run, VERMEER_B0};
use crate::database::Database;
use crate::harness::{Site, eventually, key, run};
use crate::uploads::gzip;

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
    moderate(&site, "hide", "run", pardoned.id());
    dump_by_hand(&site);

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
        moderate(&site, action, kind, id);
    }
    let log = eventually("all are logged", || {
        Some(site.log()).filter(|log| log.matches("takedown").count() == 10)
    });
    assert!(!log.contains("private words"));

    // Newest first and behind a prefix, as `journalctl --reverse` would give it.
    let journal: String = log.lines().rev().map(|line| format!("host a[7]: {line}\n")).collect();
    fs::write(site.folder.path().join("server.log"), journal).unwrap();
    let new = Database::new();
    restore_by_hand(site.folder.path(), &new.url).ends(true, "");
    let restored = Site::start_with(&["--database-url", &new.url]);
    assert_eq!([kept, deleted].map(|run| status(&restored, run)), [503; 2]);
    let reapply = || {
        let mut shell = documented("offsetbench-server reapply ", site.folder.path());
        shell.env("OFFSETBENCH_WITHDRAWALS", restored.withdrawals());
        let ran = run(shell.env("OFFSETBENCH_DATABASE_URL", &new.url));
        ran.ends(true, "The site is open");
        ran.text
    };
    assert!(reapply().contains("Deletions: 3 in the log, 2 applied. Hides and restores: 6"));
    assert!(reapply().contains("Deletions: 3 in the log, 0 applied"));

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

#[test]
fn a_log_of_the_last_release_hides_a_machine_whose_run_it_deletes_and_a_run_that_comes_later() {
    let (site, deleted, later) = (Site::start(), small_run(), small_run());
    site.upload(&deleted, 1, 1);
    let machine = site.sql("SELECT public_id FROM machines");
    let line = |action, kind, id: &str| {
        format!(
            r#"{{"timestamp":"2026-12-27T10:00:01.000001Z","level":"INFO","message":"takedown","action":"{action}","kind":"{kind}","id":"{id}","at":"2026-12-27T10:00:00.123456789Z"}}"#
        )
    };
    let log = [
        line("delete", "run", deleted.id()),
        line("hide", "machine", &machine),
        line("hide", "run", later.id()),
    ];
    fs::write(site.folder.path().join("old.log"), log.join("\n")).unwrap();
    site.admin(&["reapply", "old.log"]).ends(true, "2 in the log, 2 applied");
    site.admin(&["reapply", "old.log"]).ends(true, "2 in the log, 0 applied");

    assert_eq!(status(&site, &deleted), 410);
    assert_eq!(site.send(&small_run().bytes(), 1, 1).is(201).json()["hidden"], true);
    assert_eq!(site.send(&later.bytes(), 2, 2).is(201).json()["hidden"], true);
}
