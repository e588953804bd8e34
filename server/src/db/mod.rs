//! All the SQL.

mod changes;
mod limits;
mod moderation;
mod reading;
mod snapshots;
mod writing;

use std::time::Duration;

use anyhow::{Context, bail};
use sqlx::migrate::MigrateError;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, PgPool};

pub(crate) use self::changes::{Changes, LogPosition};
pub(crate) use self::moderation::Target;
pub(crate) use self::reading::{Absent, PublicRun};
pub(crate) use self::writing::{Deletion, NewRun, Stored};
use crate::secrets::NetworkSecret;

const CONNECTIONS: u32 = 20;
/// After this long without a connection, a request gets 503.
const CONNECT_TIME: Duration = Duration::from_secs(2);
/// The database may be starting alongside this server.
const FIRST_CONNECT_ATTEMPTS: u32 = 10;

#[derive(Clone)]
pub(crate) struct Db {
    pool: PgPool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum DbError {
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    #[error("a query failed: {0}")]
    Failed(String),
}

type Result<T, E = DbError> = std::result::Result<T, E>;

impl From<sqlx::Error> for DbError {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Protocol, Tls};
        let passing = match &error {
            Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed => true,
            // Connection, read-only standby, rollback, resources, and shutdown.
            Database(error) => error.code().is_some_and(|code| {
                ["08", "25006", "40", "53", "57"].iter().any(|it| code.starts_with(it))
            }),
            _ => false,
        };
        if passing { Self::Unavailable(error.to_string()) } else { Self::Failed(error.to_string()) }
    }
}

impl Db {
    /// Connects, and brings the schema up to date.
    pub(crate) async fn open(options: PgConnectOptions) -> anyhow::Result<Self> {
        let options = options.disable_statement_logging();
        let mut attempt = 1;
        let mut connection = loop {
            let connected = tokio::time::timeout(2 * CONNECT_TIME, options.connect()).await;
            match connected.unwrap_or(Err(sqlx::Error::PoolTimedOut)).map_err(DbError::from) {
                Err(DbError::Unavailable(_)) if attempt < FIRST_CONNECT_ATTEMPTS => attempt += 1,
                connected => break connected.context("cannot connect")?,
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        };
        match sqlx::migrate!("../migrations").run(&mut connection).await {
            Err(MigrateError::VersionMissing(version)) => bail!(
                "the database's schema (migration {version}) is newer than this server. It was left \
                 untouched. Run the newer server again, or restore a backup from before the upgrade"
            ),
            migrated => migrated.context("cannot migrate the database")?,
        }
        let pool = PgPoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(CONNECT_TIME);
        Ok(Self { pool: pool.connect_lazy_with(options) })
    }

    pub(crate) async fn ping(&self) -> Result<()> {
        sqlx::query!("SELECT count(*) FROM secrets").fetch_one(&self.pool).await?;
        Ok(())
    }

    /// Made by whichever server starts first.
    pub(crate) async fn network_secret(&self) -> anyhow::Result<NetworkSecret> {
        let mut candidate = [0; 32];
        getrandom::fill(&mut candidate)
            .map_err(|error| anyhow::anyhow!("no random numbers: {error}"))?;
        let secret = sqlx::query_scalar!(
            "INSERT INTO secrets VALUES ('network', $1)
             ON CONFLICT (name) DO UPDATE SET value = secrets.value RETURNING value",
            &candidate[..]
        );
        Ok(NetworkSecret(secret.fetch_one(&self.pool).await?))
    }

    pub(crate) async fn prune(&self) -> Result<()> {
        sqlx::query!("DELETE FROM rate_limits WHERE resets_at < now()").execute(&self.pool).await?;
        sqlx::query!("DELETE FROM changes WHERE at < now() - interval '1 hour'")
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}

fn parse_stored<T: std::str::FromStr<Err: std::fmt::Display>>(text: &str) -> Result<T> {
    text.parse().map_err(unreadable)
}

fn unreadable(error: impl std::fmt::Display) -> DbError {
    DbError::Failed(format!("a stored value is unreadable: {error}"))
}
