//! Connects to the database, migrates it, and looks after it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, bail};
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, PgConnection, PgPool};
use uuid::Uuid;

use super::error::{DbError, Result, in_time};
use crate::visitor::secrets::NetworkSecret;

pub(super) static MIGRATOR: Migrator = sqlx::migrate!("../migrations");

const CONNECTIONS: u32 = 20;
/// After this long without a connection, a request gets 503.
const CONNECT_TIME: Duration = Duration::from_secs(2);
/// The database may be starting alongside this server.
const FIRST_CONNECT_ATTEMPTS: u32 = 10;

#[derive(Clone)]
pub(crate) struct Db {
    pub(super) pool: PgPool,
    /// The runs that were found damaged, and are not yet marked as stale.
    pub(super) damaged: Arc<Mutex<BTreeSet<Uuid>>>,
}

impl Db {
    /// Connects, and brings the schema up to date.
    pub(crate) async fn open(options: PgConnectOptions) -> anyhow::Result<Self> {
        let mut connection = connect(options.clone()).await?;
        match MIGRATOR.run(&mut connection).await {
            Err(MigrateError::VersionMissing(version)) => bail!(
                "the database's schema (migration {version}) is newer than this server. It was left \
                 untouched. Run the newer server again, or restore a backup from before the upgrade"
            ),
            migrated => migrated.context("cannot migrate the database")?,
        }
        let pool = PgPoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(CONNECT_TIME);
        Ok(Self { pool: pool.connect_lazy_with(adjusted(options)), damaged: Arc::default() })
    }

    /// Every later query finds the database unavailable.
    pub(crate) async fn close(&self) {
        self.pool.close().await;
    }

    /// Whether the tables behind the pages can be read.
    pub(crate) async fn ping(&self) -> Result<()> {
        let query = sqlx::query!(
            "SELECT EXISTS (SELECT FROM listed_runs WHERE id = $1) AS runs,
                    EXISTS (SELECT FROM deleted_runs WHERE id = $1) AS deleted,
                    EXISTS (SELECT FROM snapshots) AS snapshots, require_withdrawals()",
            Uuid::nil()
        );
        in_time(query.fetch_one(&self.pool)).await?;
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

/// Whether no server has ever used this database.
pub(crate) async fn is_blank(options: PgConnectOptions) -> anyhow::Result<bool> {
    let is_blank = sqlx::query_scalar!(r#"SELECT to_regclass('runs') IS NULL AS "is_blank!""#);
    Ok(is_blank.fetch_one(&mut connect(options).await?).await?)
}

pub(super) async fn connect(options: PgConnectOptions) -> anyhow::Result<PgConnection> {
    let (options, mut attempt) = (adjusted(options), 1);
    loop {
        let connected = tokio::time::timeout(2 * CONNECT_TIME, options.connect()).await;
        match connected.unwrap_or(Err(sqlx::Error::PoolTimedOut)).map_err(DbError::from) {
            Err(DbError::Unavailable(_)) if attempt < FIRST_CONNECT_ATTEMPTS => attempt += 1,
            connected => return connected.context("cannot connect"),
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

/// PgBouncer refuses `extra_float_digits` at start-up, and no float is stored.
fn adjusted(options: PgConnectOptions) -> PgConnectOptions {
    options.disable_statement_logging().extra_float_digits(None)
}
