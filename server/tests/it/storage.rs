//! The private cluster, backups, and databases from other versions.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Arc;

use crate::builder::{Run, VERMEER_B0};
use crate::database::Database;
use crate::harness::{Killed, SERVER, Site, key, run, until};
use crate::relay::Relay;

fn serve_fails(data_dir: &std::path::Path, words: &str) {
    run(Command::new(SERVER).args(["--listen", "127.0.0.1:0", "--data-dir"]).arg(data_dir))
        .ends(false, words);
}

#[test]
fn a_second_server_another_major_version_and_a_newer_schema_are_refused() {
    let site = Site::private();
    let (folder, version_file) =
        (site.folder.clone(), site.socket_folder().join("data/PG_VERSION"));
    serve_fails(folder.path(), "another offsetbench-server is using");
    site.sql("INSERT INTO _sqlx_migrations VALUES (9999, 'future', now(), true, '', 0)");
    drop(site);
    serve_fails(folder.path(), "newer than this server");

    fs::write(&version_file, "12\n").unwrap();
    let control = || fs::read(version_file.with_file_name("global/pg_control")).unwrap();
    let before = control();
    serve_fails(folder.path(), "made by PostgreSQL 12");
    assert!(control() == before);
}

#[test]
fn a_data_folder_may_be_too_long_for_a_socket_path() {
    let folder = Arc::new(tempfile::tempdir().unwrap());
    let long = folder.path().join("a long name ".repeat(12));
    Site::start_in(folder, &["--data-dir", long.to_str().unwrap()]).get("/readyz").is(200);
}

#[test]
fn a_database_of_the_first_release_opens_whole() {
    let database = Database::of_first_release();
    let site = Site::start_with(&["--database-url", &database.url]);
    let id = |n: u8| format!("00000000-0000-4000-8000-00000000000{n}");

    assert_eq!([1, 2, 3].map(|n| site.get(&format!("/runs/{}", id(n))).status), [200, 200, 410]);
    assert_eq!(site.standing("libc"), "not_affected provisional 0/1");
    until("its runs are derived again, and drawn", || {
        site.get("/cpus/amd-19-21-0?by=microcode").select("figure").len() == 3
    });
    let snapshot = site.get("/snapshots/d4531e40c6363b17c98d.txt").is(200);
    insta::assert_snapshot!(snapshot.text().replace(&site.url, ""));
    site.get("/snapshots/d4531e40c6363b17c98d/sweep.svg")
        .has("distance 16\n0x0a201009, bare metal: 4.05");
    site.admin(&["reanalyze"]).ends(true, "Read 2 runs");
    site.delete(&id(1), &key(1)).is(204);
}

#[test]
fn variables_for_another_database_do_not_reach_the_private_cluster() {
    let site = Site::private();
    let mut command = Command::new(SERVER);
    command.arg("recent").arg("--data-dir").arg(site.folder.path()).envs([
        ("PGOPTIONS", "-c no_such_setting=1"),
        ("PGHOSTADDR", "127.0.0.1"),
        ("PGPORT", "1"),
        ("PGUSER", "nobody"),
        ("PGDATABASE", "other"),
        ("PGSSLMODE", "verify-full"),
    ]);
    run(&mut command).ends(true, "No run is stored");
}

#[test]
#[ignore = "needs PgBouncer"]
fn the_site_works_through_pgbouncer() {
    let database = Database::new();
    let folder = tempfile::tempdir().unwrap();
    let is_root = rustix::process::geteuid().is_root();
    // PgBouncer refuses to run as root, so another user must be able to make its socket.
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o777)).unwrap();
    let (relay, shown) = (Relay::to(&database), folder.path().display());
    let settings = format!(
        "[databases]\npostgres = host=127.0.0.1 port={} dbname={} user=offsetbench\n\
         [pgbouncer]\nunix_socket_dir = {shown}\nlisten_port = 6432\nauth_type = any\n\
         default_pool_size = 25\n{}",
        relay.port,
        database.name,
        if is_root { "user = nobody\n" } else { "" }
    );
    fs::write(folder.path().join("ini"), settings).unwrap();
    let mut pgbouncer = Command::new("pgbouncer");
    let _pgbouncer = Killed(pgbouncer.arg("-q").arg(folder.path().join("ini")).spawn().unwrap());

    let url = format!("postgres://offsetbench@localhost:6432/postgres?host={shown}");
    let (site, report) = (Site::start_with(&["--database-url", &url]), Run::affected(VERMEER_B0));
    let token = site.upload(&report, 1, 1);
    assert_eq!(site.standing("cpu"), "affected provisional 1/1");
    site.delete(report.id(), &token).is(204);
}
