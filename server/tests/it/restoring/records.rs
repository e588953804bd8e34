//! The record of withdrawals: what it brings back, what it holds, and when it cannot be written.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;

use super::{dump_by_hand, moderate, restore_by_hand, small_run, status};
use crate::builder::{Run, VERMEER_B0};
use crate::database::Database;
use crate::harness::{Killed, SERVER, Site, eventually, key};

fn record(site: &Site) -> PathBuf {
    fs::read_dir(site.withdrawals()).unwrap().next().unwrap().unwrap().path()
}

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
    moderate(&site, "hide", "machine", emptied.id());
    site.delete(emptied.id(), &key(1)).is(204);
    let snapshot = site.freeze("/families/zen-3");
    moderate(&site, "hide", "snapshot", &snapshot);
    site.upload(&of_new_machine, 2, 2);
    let machine = moderate(&site, "hide", "machine", of_new_machine.id());
    site.upload(&new_run, 3, 3);
    moderate(&site, "hide", "run", new_run.id());

    restore(&site);
    assert_eq!(status(&site, &emptied), 410);
    assert!(is_stored_hidden(&site, &small_run(), 1));
    assert!(is_stored_hidden(&site, &of_new_machine, 2));
    assert!(is_stored_hidden(&site, &new_run, 3));
    site.post("/api/v1/snapshots", r#"{"path": "/families/zen-3"}"#).is(409);
    site.get(&snapshot).is(404);

    moderate(&site, "restore", "machine", &machine);
    assert_eq!(status(&site, &of_new_machine), 200);
}

#[test]
fn the_record_keeps_only_a_deleted_runs_id_and_forgets_a_restored_machine() {
    let (site, run) = (Site::start(), small_run());
    let replica = Site::start_with(&["--database-url", &site.database_url]);
    site.upload(&run, 1, 1);
    let private = site.sql("SELECT encode(key_hash, 'hex'), to_hex(network) FROM machines");
    let machine = moderate(&site, "hide", "machine", run.id());
    let fingerprint = site.sql("SELECT fingerprint FROM moderation_log");
    site.delete(run.id(), &key(1)).is(204);
    let text = |site: &Site| fs::read_to_string(record(site)).unwrap();
    eventually("the replica has it", || text(&replica).contains(&fingerprint).then_some(()));

    moderate(&site, "restore", "machine", &machine);
    eventually("the replica forgets it", || (!text(&replica).contains(&fingerprint)).then_some(()));
    assert_eq!(site.sql("SELECT count(fingerprint) FROM moderation_log"), "0");
    let deletion =
        format!(r#"{{"message":"takedown","action":"delete","kind":"run","id":"{}"}}"#, run.id());
    assert!(text(&site).lines().any(|line| line == deletion));
    for kept in [text(&site), text(&replica), site.log(), replica.log()] {
        let mut secrets = private.split('|').chain([&fingerprint, "private words"]);
        assert!(secrets.all(|secret| !kept.contains(secret)), "{kept}");
    }
}

#[test]
fn a_deletion_that_cannot_be_recorded_is_refused() {
    let (site, run) = (Site::start(), small_run());
    site.upload(&run, 1, 1);
    let (record, aside) = (record(&site), site.folder.path().join("aside"));
    // Unlike a mode, a link that leads nowhere stops root too.
    std::os::unix::fs::symlink("/proc/no/such/file", &aside).unwrap();
    let kept = fs::read(&record).unwrap();
    fs::rename(&aside, &record).unwrap();
    site.delete(run.id(), &key(1)).is(503).has("cannot record the deletion");
    site.admin(&["hide", "run", run.id(), "--reason", "x"]).ends(false, "cannot keep withdrawals");
    assert_eq!(status(&site, &run), 200);

    fs::write(&aside, kept).unwrap();
    fs::rename(&aside, &record).unwrap();
    site.delete(run.id(), &key(1)).is(204);
}

#[test]
fn a_replica_waits_for_the_record_of_one_that_is_down() {
    let (mut first, run) = (Site::start(), small_run());
    let mut second = Site::start_with(&["--database-url", &first.database_url]);
    first.upload(&run, 1, 1);
    dump_by_hand(&first);
    second.kill();
    first.delete(run.id(), &key(1)).is(204);
    first.kill();

    restore_by_hand(first.folder.path(), &first.database_url).ends(true, "");
    second.restart();
    assert_eq!(status(&second, &run), 503);
    first.restart();
    assert_eq!([&first, &second].map(|site| status(site, &run)), [410; 2]);
}

/// A server as it was started before there was a record, with `state` as systemd's folder for it.
/// Gives its address.
fn as_released(database: &Database, state: &str, log: File) -> (Killed, String) {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let mut command = Command::new(SERVER);
    command.args(["--database-url", &database.url, "--listen", &address]).env_clear();
    let server = Killed(command.env("STATE_DIRECTORY", state).stderr(log).spawn().unwrap());
    eventually("it listens", || std::net::TcpStream::connect(&address).ok());
    (server, format!("http://{address}"))
}

#[test]
fn the_log_stands_in_for_a_folder_and_with_neither_a_deletion_is_refused() {
    let database = Database::new();
    let site = Site::start_with(&["--database-url", &database.url]);
    let (state, log) = (site.folder.path().join("state"), site.folder.path().join("server.log"));
    let full_disk = || File::options().write(true).open("/dev/full").unwrap();
    let runs = [(); 3].map(|()| small_run());
    runs.iter().for_each(|run| drop(site.upload(run, 1, 1)));
    let servers = [
        as_released(&database, state.to_str().unwrap(), full_disk()),
        as_released(&database, "/proc/no/such/folder", File::create(&log).unwrap()),
        as_released(&database, "/proc/no/such/folder", full_disk()),
    ];
    servers.iter().for_each(|(_, url)| drop(site.get(&format!("{url}/healthz")).is(200)));
    dump_by_hand(&site);
    let bearer = format!("Bearer {}", key(1));
    for (((_, url), run), expected) in servers.iter().zip(&runs).zip([204, 204, 503]) {
        let address = format!("{url}/api/v1/runs/{}", run.id());
        site.request("DELETE", &address, &[("authorization", &bearer)], b"").is(expected);
    }
    drop(servers);
    assert!(fs::read_to_string(&log).unwrap().contains("name a lasting folder"));

    restore_by_hand(site.folder.path(), &database.url).ends(true, "");
    site.admin(&["recent"]).ends(false, "the servers' logs are back");
    site.admin(&["reapply", "server.log", "state/withdrawals"]).ends(true, "The site is open");
    assert_eq!(runs.each_ref().map(|run| status(&site, run)), [410, 410, 200]);
}
