//! Backups of a managed database, where our role is no superuser and owns only its own objects.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{small_run, status};
use crate::database::{Cluster, path_with, sql};
use crate::harness::{Site, key, run};

/// What a provider keeps in its customers' databases.
const PROVIDERS_OBJECTS: &str = "
    CREATE EXTENSION pg_stat_statements;
    CREATE SCHEMA provider; CREATE TABLE provider.settings AS SELECT 1 AS one;
    CREATE TABLE heartbeat AS SELECT 1 AS beats;
    CREATE FUNCTION provider_version() RETURNS integer LANGUAGE sql AS 'SELECT 1'";

struct Managed {
    cluster: Cluster,
    /// For the site's own role.
    url: String,
}

impl Managed {
    fn start(programs: Option<&Path>) -> Self {
        let cluster = Cluster::start(programs);
        let grant = "CREATE ROLE customer LOGIN; GRANT CREATE ON SCHEMA public TO customer";
        sql(&cluster.url("postgres"), &format!("{grant}; {PROVIDERS_OBJECTS}"));
        Self { url: cluster.url("postgres").replace("offsetbench@", "customer@"), cluster }
    }

    fn as_provider(&self, statement: &str) -> String {
        sql(&self.cluster.url("postgres"), statement)
    }
}

/// Moves a site from one database to the other, with the tools in that folder installed.
fn move_a_site(from: &Managed, to: &Managed, tools: Option<&Path>) {
    let old = Site::start_with(&["--database-url", &from.url]);
    let (kept, deleted) = (small_run(), small_run());
    old.upload(&kept, 1, 1);
    old.upload(&deleted, 1, 1);
    let admin = |site: &Site, arguments: &[&str]| {
        run(site.admin_command(arguments).env("PATH", path_with(tools)))
    };
    let (backup, record) = (old.folder.path().join("backup"), old.withdrawals());
    let [backup, record] = [&backup, &record].map(|path| path.to_str().unwrap());
    admin(&old, &["backup", backup]).ends(true, "Backed up");
    old.delete(deleted.id(), &key(1)).is(204);

    let mut new = Site::start_with(&["--database-url", &to.url]);
    new.kill();
    to.as_provider("UPDATE heartbeat SET beats = 2");
    admin(&new, &["recover", backup, record, "--replace"]).ends(true, "The site is open");
    new.restart();
    assert_eq!([&kept, &deleted].map(|run| status(&new, run)), [200, 410]);
    assert_eq!(to.as_provider("SELECT beats FROM heartbeat"), "2");
}

#[test]
fn a_providers_objects_are_neither_backed_up_nor_restored() {
    let managed = Managed::start(None);
    move_a_site(&managed, &managed, None);

    // A dump of the whole database, as earlier releases made, has them all.
    let site = Site::start_with(&["--database-url", &managed.url]);
    let mut pg_dump = Command::new("pg_dump");
    pg_dump.args(["--format=custom", "--file=whole", &managed.cluster.url("postgres")]);
    run(pg_dump.current_dir(site.folder.path())).ends(true, "");
    managed.as_provider("UPDATE heartbeat SET beats = 3");
    site.admin(&["recover", "whole", "--replace"]).ends(true, "The site is open");
    assert_eq!(managed.as_provider("SELECT beats FROM heartbeat"), "3");
}

#[test]
#[ignore = "needs the programs of PostgreSQL 13 in OLD_POSTGRES, and of 18 in NEW_POSTGRES"]
fn a_backup_is_restored_across_major_versions() {
    let [old, new] = ["OLD_POSTGRES", "NEW_POSTGRES"]
        .map(|name| PathBuf::from(std::env::var_os(name).expect(name)));
    let (oldest, newest) = (Managed::start(Some(&old)), Managed::start(Some(&new)));
    let major = |managed: &Managed| managed.as_provider("SHOW server_version_num")[..2].to_owned();
    assert_eq!([&oldest, &newest].map(major), ["13", "18"]);
    move_a_site(&oldest, &newest, Some(&new));
    move_a_site(&newest, &oldest, Some(&new));
}
