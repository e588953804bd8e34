//! `backup` and `recover`, as the manual gives them.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::{documented, dump_by_hand, moderate, restore_by_hand, small_run, status};
use crate::builder::{Run, VERMEER_B0};
use crate::database::{Database, sql};
use crate::harness::{SERVER, Site, eventually, key, run};

const BACKUP: &str = "offsetbench-server backup ";
const RECOVER_IN_PLACE: &str = "offsetbench-server recover offsetbench.dump --replace";
const RECOVER_ELSEWHERE: &str = "offsetbench-server recover offsetbench.dump old-";

#[test]
fn the_documented_backup_restores_every_link_key_and_count() {
    let (old, report) = (Site::private(), Run::affected(VERMEER_B0));
    let (deleted, token) = (report.again(), old.upload(&report, 1, 1));
    old.upload(&deleted, 2, 2);
    let (folder, snapshot) = (old.folder.path(), old.freeze("/cpus") + ".csv");
    run(documented(BACKUP, folder).env("OFFSETBENCH_DATA_DIR", folder)).ends(true, "Backed up");
    let mode = fs::metadata(folder.join("offsetbench.dump")).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
    old.delete(deleted.id(), &key(2)).is(204);
    let paths = [format!("/api/v1/runs/{}/report", report.id()), snapshot, "/api/v1/cpus".into()];
    let answers = paths.each_ref().map(|path| old.get(path).is(200).text().to_owned());
    let dump = old.dump();

    let is_open = "he site is open";
    run(documented(RECOVER_IN_PLACE, folder).env("OFFSETBENCH_DATA_DIR", folder))
        .ends(true, is_open);
    run(Command::new("cp").args(["-r", "withdrawals", "old-withdrawals"]).current_dir(folder));
    let (external, private) = (Database::new(), Arc::new(TempDir::new().unwrap()));
    let elsewhere = || documented(RECOVER_ELSEWHERE, folder);
    run(elsewhere().env("OFFSETBENCH_DATA_DIR", private.path())).ends(true, is_open);
    let storage =
        [("OFFSETBENCH_DATABASE_URL", &*external.url), ("OFFSETBENCH_WITHDRAWALS", "new")];
    run(elsewhere().envs(storage)).ends(true, is_open);

    let moved =
        [Site::start_with(&["--database-url", &external.url]), Site::start_in(private, &[])];
    for new in moved.iter().chain([&old]) {
        for (path, answer) in paths.iter().zip(&answers) {
            // A download names the site that it came from.
            let restored = new.get(path).is(200).text().replace(&new.url, &old.url);
            assert!(restored == *answer, "{path} differs");
        }
        assert_eq!(new.dump(), dump);
        new.get(&format!("/runs/{}", deleted.id())).is(410);
        new.send(&report.bytes(), 1, 1).is(200);
        new.upload(&report.again(), 3, 1);
        assert_eq!(new.get("/api/v1/cpus/amd-19-21-0").json()["bare_metal"]["networks"], 1);
        new.delete(report.id(), &token).is(204);
    }
}

#[test]
fn a_backup_goes_through_pipes_and_a_bad_one_or_a_slip_changes_nothing() {
    let (site, first, later) = (Site::start(), small_run(), small_run());
    site.upload(&first, 1, 1);
    let backup = site.admin_command(&["backup", "-"]).output().unwrap().stdout;
    site.upload(&later, 1, 1);
    let file = |name: &str| site.folder.path().join(name);
    fs::write(file("whole"), &backup).unwrap();
    fs::write(file("cut"), &backup[..backup.len() - 200]).unwrap();
    fs::write(file("junk"), "junk").unwrap();

    site.admin(&["recover", "whole"]).ends(false, "pass --replace");
    site.admin(&["recover", "junk", "--replace"]).ends(false, "junk is not a backup");
    site.admin(&["recover", "cut", "--replace"]).ends(false, "the database is as it was");
    site.admin(&["backup", "no/such/folder"]).ends(false, "cannot write no/such/folder");
    assert_eq!(status(&site, &later), 200);

    let mut site = site;
    site.kill();
    let whole = File::open(site.folder.path().join("whole")).unwrap();
    let recovered =
        site.admin_command(&["recover", "-", "--replace"]).stdin(whole).output().unwrap();
    assert!(recovered.status.success(), "{recovered:?}");
    site.restart();
    assert_eq!([&first, &later].map(|run| status(&site, run)), [200, 404]);
}

/// The first release's database, with two runs.
fn released_database() -> Database {
    let database = Database::new();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/database-1.sql");
    run(Command::new("psql").args(["-Xq", "-v", "ON_ERROR_STOP=1", "-f", fixture, &database.url]))
        .ends(true, "");
    database
}

#[test]
fn an_upgrade_records_what_was_withdrawn_before_it_and_an_older_backup_still_restores() {
    let (database, folder) = (released_database(), Arc::new(TempDir::new().unwrap()));
    run(documented("pg_dump ", folder.path()).env("OLD", &database.url)).ends(true, "");
    let id = |n: u8| format!("00000000-0000-4000-8000-00000000000{n}");
    let deletion = format!(
        "DELETE FROM runs WHERE id = '{0}'; INSERT INTO deleted_runs VALUES ('{0}')",
        id(1)
    );
    sql(&database.url, &format!("{deletion}; UPDATE machines SET hidden = true"));
    let mut site = Site::start_in(folder, &["--database-url", &database.url]);
    let statuses = |site: &Site| [1, 2].map(|n| site.get(&format!("/runs/{}", id(n))).status);
    assert_eq!(statuses(&site), [410, 404]);

    restore_by_hand(site.folder.path(), &database.url).ends(true, "");
    for path in [format!("/api/v1/runs/{}", id(1)), "/data/summaries.csv".into()] {
        site.get(&path).is(503);
    }
    eventually("it notices", || site.log().contains("restart the server").then_some(()));
    eventually("it closes", || (statuses(&site) == [503; 2]).then_some(()));
    site.kill();
    site.restart();
    assert_eq!(statuses(&site), [410, 404]);

    // On another host, such a backup lists no record that could be awaited.
    let elsewhere = Database::new();
    let on_new_host = |arguments: &[&str]| {
        let mut command = Command::new(SERVER);
        command.args(arguments).args(["--database-url", &elsewhere.url, "--withdrawals", "new"]);
        run(command.current_dir(site.folder.path()))
    };
    on_new_host(&["recover", "offsetbench.dump"]).ends(false, "in the servers' logs are back");
    on_new_host(&["reapply", "withdrawals"]).ends(true, "is open");
    assert_eq!(statuses(&Site::start_with(&["--database-url", &elsewhere.url])), [410, 404]);
}

#[test]
fn an_older_backup_does_not_undo_the_restore_of_a_machine() {
    let (database, folder) = (released_database(), Arc::new(TempDir::new().unwrap()));
    sql(&database.url, "UPDATE machines SET hidden = true");
    run(documented("pg_dump ", folder.path()).env("OLD", &database.url)).ends(true, "");
    let mut site = Site::start_in(folder, &["--database-url", &database.url]);
    let id = "00000000-0000-4000-8000-000000000002";
    moderate(&site, "restore", "machine", id);
    site.kill();
    site.admin(&["recover", "offsetbench.dump", "--replace"]).ends(true, "is open");
    site.restart();
    site.get(&format!("/runs/{id}")).is(200);
}

#[test]
fn without_its_record_a_restored_site_serves_nothing_until_the_operator_gives_up() {
    let (old, report) = (Site::start(), Run::affected(VERMEER_B0));
    old.upload(&report, 1, 1);
    let snapshot = old.freeze("/cpus");
    dump_by_hand(&old);
    let database = Database::new();
    restore_by_hand(old.folder.path(), &database.url).ends(true, "");
    let new = Site::start_with(&["--database-url", &database.url]);

    let page = format!("/runs/{}", report.id());
    let api = format!("/api/v1{page}");
    let paths =
        ["/", "/cpus", "/readyz", "/feed.atom", "/data/runs.jsonl.gz", "/data/summaries.csv"];
    let frozen = [snapshot.clone(), format!("/api/v1{snapshot}")];
    for path in paths.into_iter().chain([&page, &api, &frozen[0], &frozen[1]].map(String::as_str)) {
        assert_eq!(new.get(path).status, 503, "{path}");
    }
    new.get(&page).has("being restored");
    new.get("/healthz").is(200);
    let awaited = old.withdrawals().display().to_string();
    assert!(new.log().contains(&awaited));
    new.admin(&["recent"]).ends(false, &awaited);

    let other = Site::start();
    let foreign = fs::read_dir(other.withdrawals()).unwrap().next().unwrap().unwrap().path();
    new.admin(&["reapply", foreign.to_str().unwrap()]).ends(false, "another site's record");
    new.admin(&["reapply", "--lost"]).ends(true, "The site is open");
    new.get(&page).is(200);
}
