//! Databases, backups and records that earlier releases made. Never make a fixture again.

use std::fs;
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::{documented, record, restore_by_hand};
use crate::database::{Database, sql};
use crate::harness::{SERVER, Site, eventually, key, run, until};

/// A backup of schema 5, two files of its snapshot of `/cpus`, and the site's later record.
const SITE_5: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/site-5");

fn id(number: u8) -> String {
    format!("00000000-0000-4000-8000-00000000000{number}")
}

/// The backup and the record of schema 5, where the manual's commands and a server expect them.
fn folder_of_site_5() -> Arc<TempDir> {
    let folder = TempDir::new().unwrap();
    fs::copy(format!("{SITE_5}/backup.dump"), folder.path().join("offsetbench.dump")).unwrap();
    let mut copy = Command::new("cp");
    run(copy.args(["-r", &format!("{SITE_5}/withdrawals")]).arg(folder.path())).ends(true, "");
    Arc::new(folder)
}

/// Run 2 was deleted and run 3 hidden before the backup. Afterwards 3 was restored and 4 deleted,
/// and then run 5, the machine of 6, the network of 7 and the snapshot of `/libc` were hidden.
#[track_caller]
fn assert_is_site_5(site: &Site) {
    site.is_ready();
    let statuses = [1, 2, 3, 4, 5, 6, 7].map(|n| site.get(&format!("/runs/{}", id(n))).status);
    assert_eq!(statuses, [200, 410, 200, 410, 404, 404, 404]);
    site.get("/snapshots/c9f0beeb3a952368935a").is(404);
    for suffix in ["txt", "csv"] {
        let path = format!("/snapshots/d0c1bf03ffc588771714.{suffix}");
        let served = eventually("the old snapshot has become finished files", || {
            Some(site.get(&path)).filter(|reply| reply.status != 503)
        });
        let released = fs::read_to_string(format!("{SITE_5}/cpus.{suffix}")).unwrap();
        assert_eq!(served.text(), released);
    }
}

#[test]
fn a_backup_and_a_record_of_schema_5_open_whole_also_under_a_running_server() {
    let (database, folder) = (Database::new(), folder_of_site_5());
    restore_by_hand(folder.path(), &database.url).ends(true, "");
    let arguments = ["--database-url", &database.url, "--public-url", "https://site.test"];
    let site = Site::start_in(folder, &arguments);
    assert_is_site_5(&site);
    let record = fs::read_to_string(record(&site)).unwrap();
    assert!(record.lines().skip(1).all(|line| line.contains(r#""sum":"#)), "{record}");

    site.admin(&["recover", "offsetbench.dump", "--replace"]).ends(true, "The site is open");
    assert_is_site_5(&site);
    site.delete(&id(1), &key(1)).is(204);
}

#[test]
fn an_upgrade_from_schema_5_needs_a_record_only_if_the_database_was_restored() {
    // This is how that version left a database which it had opened, and which then crashed.
    let was_open = "UPDATE withdrawal_records SET merged_into = (SELECT id FROM incarnation)";
    for (statement, status) in [("SELECT", 503), (was_open, 200)] {
        let database = Database::new();
        restore_by_hand(folder_of_site_5().path(), &database.url).ends(true, "");
        sql(&database.url, statement);
        let site = Site::start_with(&["--database-url", &database.url]);
        site.get(&format!("/runs/{}", id(1))).is(status);
    }
}

#[test]
fn an_upgrade_records_what_was_withdrawn_before_it_and_an_older_backup_still_restores() {
    let (database, folder) = (Database::of_first_release(), Arc::new(TempDir::new().unwrap()));
    run(documented("pg_dump ", folder.path()).env("OLD", &database.url)).ends(true, "");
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
    until("it notices", || site.log().contains("restart the server"));
    until("it closes", || statuses(&site) == [503; 2]);
    site.kill();
    site.restart();
    assert_eq!(statuses(&site), [410, 404]);

    // On another host, such a backup has no record at hand.
    let elsewhere = Database::new();
    let on_new_host = |arguments: &[&str]| {
        let mut command = Command::new(SERVER);
        command.args(arguments).args(["--database-url", &elsewhere.url, "--withdrawals", "new"]);
        run(command.current_dir(site.folder.path()))
    };
    on_new_host(&["recover", "offsetbench.dump"]).ends(false, "stays closed");
    on_new_host(&["reapply", "withdrawals"]).ends(true, "is open");
    assert_eq!(statuses(&Site::start_with(&["--database-url", &elsewhere.url])), [410, 404]);
}

#[test]
fn an_older_backup_does_not_undo_the_restore_of_a_machine() {
    let (database, folder) = (Database::of_first_release(), Arc::new(TempDir::new().unwrap()));
    sql(&database.url, "UPDATE machines SET hidden = true");
    run(documented("pg_dump ", folder.path()).env("OLD", &database.url)).ends(true, "");
    let mut site = Site::start_in(folder, &["--database-url", &database.url]);
    site.moderate("restore", "machine", &id(2));
    site.kill();
    site.admin(&["recover", "offsetbench.dump", "--replace"]).ends(true, "is open");
    site.restart();
    site.get(&format!("/runs/{}", id(2))).is(200);
}
