//! A restored dump closes the site until a record is at hand, and nothing else closes it.

use std::fs;

use rustix::process::{Signal, kill_process};

use super::{documented, dump_by_hand, record, restore_by_hand, small_run, status};
use crate::database::Database;
use crate::harness::{Site, key, run, until};

#[test]
fn without_its_record_a_restored_site_serves_nothing_until_the_operator_gives_up() {
    let (old, report) = Site::with_a_run();
    let snapshot = old.freeze("/cpus");
    dump_by_hand(&old);
    let database = Database::new();
    restore_by_hand(old.folder.path(), &database.url).ends(true, "");
    let mut new = Site::start_with(&["--database-url", &database.url]);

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
    assert!(new.log().contains("give `reapply` a copy"));
    new.admin(&["recent"]).ends(false, "stays closed");

    // None of these may leave an empty record behind, which would pass for the site's.
    new.delete(report.id(), &key(1)).is(503);
    new.admin(&["hide", "run", report.id(), "--reason", "x"]).ends(false, "stays closed");
    new.kill();
    new.restart();
    new.get(&page).is(503);

    let other = Site::start();
    new.admin(&["reapply", record(&other).to_str().unwrap()]).ends(false, "another site's record");
    fs::write(new.folder.path().join("server.log"), old.log()).unwrap();
    new.admin(&["reapply", "server.log"]).ends(false, "line 1 is not the heading");
    new.admin(&["reapply", "--lost"]).ends(true, "The site is open");
    new.get(&page).is(200);
}

#[test]
fn a_copy_of_the_record_opens_a_restored_site() {
    let (old, deleted, database) = (Site::start(), small_run(), Database::new());
    old.upload(&deleted, 1, 1);
    dump_by_hand(&old);
    old.delete(deleted.id(), &key(1)).is(204);
    restore_by_hand(old.folder.path(), &database.url).ends(true, "");
    let new = Site::start_with(&["--database-url", &database.url]);

    fs::copy(record(&old), new.folder.path().join("old-withdrawals")).unwrap();
    let mut reapply = documented("offsetbench-server reapply ", new.folder.path());
    reapply.env("OFFSETBENCH_DATABASE_URL", &database.url);
    reapply.env("OFFSETBENCH_WITHDRAWALS", new.withdrawals());
    run(&mut reapply).ends(true, "Runs deleted again: 1");
    run(&mut reapply).ends(true, "Runs deleted again: 0");
    assert_eq!(status(&new, &deleted), 410);
}

#[test]
fn a_crash_and_an_empty_folder_do_not_close_the_site() {
    let (mut site, kept, deleted) = (Site::private(), small_run(), small_run());
    site.upload(&kept, 1, 1);
    site.delete(deleted.id(), &site.upload(&deleted, 1, 1)).is(204);
    kill_process(site.postmaster(), Signal::KILL).unwrap();
    site.kill();
    fs::remove_dir_all(site.withdrawals()).unwrap();

    site.restart();
    assert_eq!([&kept, &deleted].map(|run| status(&site, run)), [200, 410]);
    assert!(fs::read_to_string(record(&site)).unwrap().contains(deleted.id()));
}

#[test]
fn the_records_of_retired_servers_are_not_waited_for() {
    let (database, deleted) = (Database::new(), small_run());
    let deploy = || Site::start_with(&["--database-url", &database.url]);
    deploy().upload(&deleted, 1, 1);
    deploy().delete(deleted.id(), &key(1)).is(204);

    let last = deploy();
    last.admin(&["backup", "offsetbench.dump"]).ends(true, "Backed up");
    last.admin(&["recover", "offsetbench.dump", "--replace"]).ends(true, "The site is open");
    assert_eq!(status(&last, &deleted), 410);
}

#[test]
fn a_replica_with_a_folder_of_its_own_comes_to_know_the_others_withdrawals() {
    let (mut first, deleted) = (Site::start(), small_run());
    let mut second = Site::start_with(&["--database-url", &first.database_url]);
    first.upload(&deleted, 1, 1);
    dump_by_hand(&first);
    first.delete(deleted.id(), &key(1)).is(204);
    let has_it = || fs::read_to_string(record(&second)).unwrap().contains(deleted.id());
    until("the other record has it", has_it);
    first.kill();
    second.kill();

    restore_by_hand(first.folder.path(), &first.database_url).ends(true, "");
    second.restart();
    assert_eq!(status(&second, &deleted), 410);
}
