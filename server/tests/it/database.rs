//! Empty databases, in one PostgreSQL cluster that all of this process's tests share.

#![allow(dead_code, reason = "the benchmark has a private cluster instead")]

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::harness::{run, until};

/// A static is never dropped, so a shell clears up when this process closes its input, however the
/// process ends. PostgreSQL refuses to run as root.
const KEEPER: &str = r#"
    trap '' INT
    as_owner=
    if [ "$(id -u)" = 0 ]; then
        chown nobody "$PWD"
        as_owner="setpriv --reuid nobody --regid $(id -g nobody) --clear-groups"
    fi
    $as_owner initdb data --username offsetbench --auth trust --encoding UTF8 --locale C --no-sync &&
        $as_owner pg_ctl start --pgdata data --log log --options \
            "-k $PWD -p 5432 --listen_addresses= --fsync=off --jit=off --max_connections=500" &&
        touch ready && read -r _
    $as_owner pg_ctl stop --pgdata data --mode immediate
    rm -rf "$PWD"
"#;

static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| Cluster::start(None));

pub(crate) struct Cluster {
    pub(crate) folder: PathBuf,
    _keeper: Child,
}

impl Cluster {
    /// With the `programs` in that folder, or else those on the `PATH`.
    pub(crate) fn start(programs: Option<&Path>) -> Self {
        let folder = TempDir::new().unwrap().keep();
        let mut shell = Command::new("sh");
        shell.args(["-c", KEEPER]).current_dir(&folder).env("PATH", path_with(programs));
        let mut keeper = shell.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        until("the cluster runs", || {
            let has_failed = keeper.try_wait().unwrap().is_some();
            assert!(!has_failed, "PostgreSQL did not start: scripts/test puts it on the PATH");
            folder.join("ready").exists()
        });
        Self { folder, _keeper: keeper }
    }

    pub(crate) fn url(&self, name: &str) -> String {
        format!("postgres://offsetbench@localhost:5432/{name}?host={}", self.folder.display())
    }
}

pub(crate) struct Database {
    pub(crate) name: String,
    pub(crate) url: String,
}

impl Database {
    pub(crate) fn new() -> Self {
        let name = format!("test_{}", fastrand::u64(..));
        sql(&CLUSTER.url("postgres"), &format!("CREATE DATABASE {name}"));
        Self { url: CLUSTER.url(&name), name }
    }

    /// The first release's, with two runs. Never make the fixture again.
    pub(crate) fn of_first_release() -> Self {
        let database = Self::new();
        let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/database-1.sql");
        run(Command::new("psql").args([
            "-Xq",
            "-v",
            "ON_ERROR_STOP=1",
            "-f",
            fixture,
            &database.url,
        ]))
        .ends(true, "");
        database
    }

    pub(crate) fn socket(&self) -> PathBuf {
        CLUSTER.folder.join(".s.PGSQL.5432")
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        sql(&CLUSTER.url("postgres"), &format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}

/// A `PATH` with that folder first.
pub(crate) fn path_with(programs: Option<&Path>) -> OsString {
    let path = env::var_os("PATH").unwrap();
    env::join_paths(programs.map(PathBuf::from).into_iter().chain(env::split_paths(&path))).unwrap()
}

/// What the statement gives, as bare text.
pub(crate) fn sql(database_url: &str, statement: &str) -> String {
    let ran = run(Command::new("psql").args(["-XqAt", "-c", statement, database_url]));
    assert!(ran.ok, "{}", ran.text);
    ran.text.trim().into()
}
