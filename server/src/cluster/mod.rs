//! The private PostgreSQL cluster, for operators who give no database URL.
//!
//! ```text
//! DATA_DIR/server.lock     held by the one server
//! DATA_DIR/postgres/       mode 0700; the Unix socket, and postgres.log
//! DATA_DIR/postgres/data/  the cluster
//! DATA_DIR/withdrawals/    the record of withdrawals, unless a flag puts it elsewhere
//! ```

mod database;
mod installation;
mod process;
mod socket;
pub(crate) mod tools;

use std::fs::{self, DirBuilder, File, TryLockError};
use std::os::fd::AsRawFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use sqlx::postgres::PgConnectOptions;

pub(crate) use self::database::Database;
use self::installation::Installation;
use self::process::{Postgres, Supervisor};
use self::socket::{PORT, ROLE, through_descriptor};

#[derive(PartialEq)]
pub(crate) enum Access {
    /// Be the cluster's one server.
    Serve,
    /// Use the running server's cluster, or start it for a moment.
    Attach,
    /// The same, and make the cluster if there is none.
    AttachOrCreate,
}

pub(crate) struct Cluster {
    // Dropped in this order: PostgreSQL stops before the lock is given up.
    _supervisor: Option<Supervisor>,
    _lock: File,
    folder: File,
    home: PathBuf,
}

impl Cluster {
    pub(crate) fn open(data_dir: PathBuf, access: Access) -> Result<Self> {
        let (home, shown) = (data_dir.join("postgres"), data_dir.display());
        if access == Access::Attach && !home.join("data").exists() {
            bail!("{shown} holds no database; pass the server's --data-dir or --database-url");
        }
        let unusable = || format!("cannot use {shown} as the data folder");
        fs::create_dir_all(&data_dir).with_context(unusable)?;
        DirBuilder::new().recursive(true).mode(0o700).create(&home).with_context(unusable)?;
        let lock = File::options()
            .append(true)
            .create(true)
            .open(data_dir.join("server.lock"))
            .with_context(unusable)?;
        let folder = File::open(&home).with_context(unusable)?;

        let supervisor = match lock.try_lock() {
            Ok(()) => {
                let version = fs::read_to_string(home.join("data/PG_VERSION")).ok();
                let installation =
                    Installation::find(version.as_deref().map(str::trim), &data_dir)?;
                let postgres = Postgres::new(installation, home.clone(), folder.try_clone()?)?;
                Some(Supervisor::start(postgres).map_err(|error| if_damaged(error, &home))?)
            }
            Err(TryLockError::WouldBlock) if access != Access::Serve => None,
            Err(TryLockError::WouldBlock) => {
                bail!(
                    "another offsetbench-server is using {shown}; stop it, or choose another --data-dir"
                )
            }
            Err(TryLockError::Error(error)) => return Err(error).with_context(unusable),
        };
        Ok(Self { _supervisor: supervisor, _lock: lock, folder, home })
    }

    pub(crate) fn connect_options(&self) -> PgConnectOptions {
        // Each is set, so that PG* variables meant for another database have no say.
        let options =
            PgConnectOptions::new_without_pgpass().socket(through_descriptor(&self.folder));
        options
            .port(PORT)
            .username(ROLE)
            .database("postgres")
            .ssl_mode(sqlx::postgres::PgSslMode::Disable)
    }

    /// In libpq's words. Another process has to name this one to use its descriptor.
    fn address_for_tools(&self) -> String {
        let host = format!("/proc/{}/fd/{}", std::process::id(), self.folder.as_raw_fd());
        format!("host={host} port={PORT} user={ROLE} dbname=postgres")
    }
}

fn if_damaged(error: anyhow::Error, home: &Path) -> anyhow::Error {
    anyhow!(
        "{error:#}\nIf the cluster is damaged, stop the server, move {} aside, and `recover` a \
         backup. Leave the folder of withdrawals where it is",
        home.display()
    )
}

pub(crate) fn default_data_dir() -> Option<PathBuf> {
    if rustix::process::geteuid().is_root() {
        return Some("/var/lib/offsetbench".into());
    }
    let xdg =
        std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let base = xdg.or_else(|| Some(std::env::home_dir()?.join(".local/share")));
    Some(base?.join("offsetbench-server"))
}
