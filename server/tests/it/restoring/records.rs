//! The record of withdrawals: what it brings back, what it holds, and when it cannot be written.

use std::fs;
use std::process::Command;

use super::{dump_by_hand, record, restore_by_hand, small_run, status};
use crate::builder::{Run, VERMEER_B0};
use crate::database::Database;
use crate::harness::{SERVER, Site, key, run, until};

fn restore(site: &Site) {
    restore_by_hand(site.folder.path(), &site.database_url).ends(true, "");
    site.is_ready();
}

fn is_stored_hidden(site: &Site, run: &Run, machine: u32) -> bool {
    site.send(&run.bytes(), machine, machine).is(201).json()["hidden"] == true
}

#[test]
fn a_hide_holds_for_what_the_backup_lacks() {
    let (site, counted) = (Site::start(), Run::affected(VERMEER_B0));
    let [emptied, of_new_machine, new_run] = [(); 3].map(|()| small_run());
    site.upload(&emptied, 1, 1);
    site.upload(&counted, 4, 4);
    dump_by_hand(&site);
    site.moderate("hide", "machine", emptied.id());
    site.delete(emptied.id(), &key(1)).is(204);
    let snapshot = site.freeze("/families/zen-3");
    site.moderate("hide", "snapshot", &snapshot);
    site.upload(&of_new_machine, 2, 2);
    let machine = site.moderate("hide", "machine", of_new_machine.id());
    site.upload(&new_run, 3, 3);
    site.moderate("hide", "run", new_run.id());

    restore(&site);
    assert_eq!(status(&site, &emptied), 410);
    assert!(is_stored_hidden(&site, &small_run(), 1));
    assert!(is_stored_hidden(&site, &of_new_machine, 2));
    assert!(is_stored_hidden(&site, &new_run, 3));
    site.post("/api/v1/snapshots", r#"{"path": "/families/zen-3"}"#).is(409);
    site.get(&snapshot).is(404);

    site.moderate("restore", "machine", &machine);
    assert_eq!(status(&site, &of_new_machine), 200);
}

#[test]
fn the_record_keeps_only_a_deleted_runs_id_and_forgets_a_restored_machine() {
    let (site, run) = (Site::start(), small_run());
    let replica = Site::start_with(&["--database-url", &site.database_url]);
    site.upload(&run, 1, 1);
    let private = site.sql("SELECT encode(key_hash, 'hex'), to_hex(network) FROM machines");
    let machine = site.moderate("hide", "machine", run.id());
    let fingerprint = site.sql("SELECT fingerprint FROM moderation_log");
    site.delete(run.id(), &key(1)).is(204);
    let text = |site: &Site| fs::read_to_string(record(site)).unwrap();
    until("the replica has it", || text(&replica).contains(&fingerprint));

    site.moderate("restore", "machine", &machine);
    until("the replica forgets it", || !text(&replica).contains(&fingerprint));
    assert_eq!(site.sql("SELECT count(fingerprint) FROM moderation_log"), "0");
    let deletion = format!(
        r#"{{"message":"takedown","action":"delete","kind":"run","id":"{}","sum""#,
        run.id()
    );
    assert!(text(&site).contains(&deletion));
    for kept in [text(&site), text(&replica), site.log(), replica.log()] {
        let mut secrets = private.split('|').chain([&fingerprint, "private words"]);
        assert!(secrets.all(|secret| !kept.contains(secret)), "{kept}");
    }
}

#[test]
fn a_deletion_that_cannot_be_recorded_is_refused() {
    let (site, run) = (Site::start(), small_run());
    site.upload(&run, 1, 1);
    // Unlike a mode, a link that leads to itself stops root too.
    let (record, link) = (record(&site), site.folder.path().join("link"));
    std::os::unix::fs::symlink(&record, &link).unwrap();
    fs::rename(&link, &record).unwrap();
    site.delete(run.id(), &key(1)).is(503).has("cannot record the deletion");
    site.admin(&["hide", "run", run.id(), "--reason", "x"]).ends(false, "cannot use the record");
    assert_eq!(status(&site, &run), 200);

    fs::remove_dir_all(site.withdrawals()).unwrap();
    until("the record is made anew", || record.exists());
    site.delete(run.id(), &key(1)).is(204);
    assert!(site.log().contains(&format!(r#""message":"deletion","run":"{}""#, run.id())));
}

#[test]
fn a_server_without_a_writable_folder_does_not_start() {
    let (database, file) = (Database::new(), tempfile::NamedTempFile::new().unwrap());
    let mut server = Command::new(SERVER);
    server.args(["--database-url", &database.url, "--listen", "127.0.0.1:0"]);
    run(server.env("STATE_DIRECTORY", file.path())).ends(false, "with --withdrawals");
}

#[test]
fn a_damaged_record_opens_nothing() {
    let (mut site, deleted) = (Site::start(), small_run());
    site.upload(&deleted, 1, 1);
    site.admin(&["backup", "offsetbench.dump"]).ends(true, "Backed up");
    site.delete(deleted.id(), &key(1)).is(204);
    site.kill();
    let (record, id) = (record(&site), deleted.id());
    let whole = fs::read_to_string(&record).unwrap();
    let line = whole.lines().last().unwrap();
    let other_id = format!("{}{}", if id.starts_with('a') { 'b' } else { 'a' }, &id[1..]);

    for damaged in [
        whole.replace(line, &"\0".repeat(line.len())),
        whole.replace("takedown", "takedowm"),
        whole.replace(id, &other_id),
    ] {
        fs::write(&record, damaged).unwrap();
        site.admin(&["recover", "offsetbench.dump", "--replace"]).ends(false, "line 2 is damaged");
        assert_eq!(site.sql("SELECT count(*) FROM runs"), "0", "nothing was restored");
    }
    restore_by_hand(site.folder.path(), &site.database_url).ends(true, "");
    site.admin(&["serve", "--listen", "127.0.0.1:0"]).ends(false, "line 2 is damaged");
    site.admin(&["reapply", "--lost"]).ends(false, "line 2 is damaged");

    fs::write(&record, whole).unwrap();
    site.restart();
    assert_eq!(status(&site, &deleted), 410);
}
