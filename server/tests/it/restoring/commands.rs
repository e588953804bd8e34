//! `backup` and `recover`, as the manual gives them.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Arc;

use rustix::process::Signal;
use tempfile::TempDir;

use super::{documented, small_run, status};
use crate::builder::{Run, VERMEER_B0};
use crate::database::Database;
use crate::harness::{Site, key, run};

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
    let refused = site.admin(&["recover", "cut", "--replace"]);
    refused.ends(false, "the database is as it was: pg_restore failed");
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

#[test]
fn a_damaged_or_missing_cluster_starts_no_empty_site_and_is_recovered() {
    let (mut site, kept, deleted) = (Site::private(), small_run(), small_run());
    site.upload(&kept, 1, 1);
    site.upload(&deleted, 1, 1);
    site.admin(&["backup", "offsetbench.dump"]).ends(true, "Backed up");
    site.delete(deleted.id(), &key(1)).is(204);
    site.signal(Signal::TERM);
    site.process.wait().unwrap();

    let (cluster, recover) = (site.socket_folder(), ["recover", "offsetbench.dump", "--replace"]);
    fs::write(cluster.join("data/global/pg_control"), "junk").unwrap();
    site.admin(&recover).ends(false, &format!("move {} aside", cluster.display()));
    fs::rename(&cluster, cluster.with_file_name("damaged")).unwrap();
    for _ in 0..2 {
        site.admin(&["serve", "--listen", "127.0.0.1:0"]).ends(false, "`recover` a backup");
    }
    site.admin(&recover).ends(true, "The site is open");
    site.restart();
    assert_eq!([&kept, &deleted].map(|run| status(&site, run)), [200, 410]);
}
