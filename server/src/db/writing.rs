//! Stores, updates and deletes runs.

use jiff::civil::Date;
use sqlx::PgConnection;
use uuid::Uuid;

use super::{Db, Result};
use crate::derive::Derived;
use crate::secrets::{CredentialHash, Network};

pub(crate) struct NewRun {
    pub(crate) id: Uuid,
    pub(crate) measured_on: Date,
    /// Packed JSON.
    pub(crate) report: Vec<u8>,
    pub(crate) figures_hash: Option<Vec<u8>>,
    pub(crate) derived: Derived,
    pub(crate) key: CredentialHash,
    pub(crate) token: CredentialHash,
    pub(crate) network: Network,
}

pub(crate) enum Stored {
    New,
    /// The same key sent this id before, with this packed report.
    Before(Vec<u8>),
    ByAnotherKey,
    Deleted,
}

pub(crate) enum Deletion {
    Done,
    WrongCredential,
    AlreadyDeleted,
    Unknown,
}

impl Db {
    pub(crate) async fn store(&self, run: &NewRun) -> Result<Stored> {
        let mut tx = self.pool.begin().await?;
        take_turn(&mut tx, run.id, run.figures_hash.as_deref()).await?;
        let known = sqlx::query!(
            r#"SELECT EXISTS (SELECT FROM deleted_runs WHERE id = $1) AS "deleted!",
                      r.report AS "report?", m.key_hash = $2 AS same_key
               FROM (SELECT) AS always LEFT JOIN runs r ON r.id = $1 LEFT JOIN machines m ON m.id = r.machine_id"#,
            run.id,
            &run.key.0[..]
        );
        let known = known.fetch_one(&mut *tx).await?;
        match known.report {
            _ if known.deleted => return Ok(Stored::Deleted),
            Some(report) if known.same_key == Some(true) => return Ok(Stored::Before(report)),
            Some(_) => return Ok(Stored::ByAnotherKey),
            None => {}
        }
        let Derived { summary, facets, digest, exclusion } = &run.derived;
        sqlx::query!(
            "WITH machine AS (
               INSERT INTO machines AS m (key_hash, slug, core_kind, platform, network) VALUES ($1, $2, $3, $4, $5)
               ON CONFLICT (key_hash, slug, core_kind, platform) DO UPDATE SET network = m.network RETURNING id)
             INSERT INTO runs (id, machine_id, token_hash, measured_on, figures_hash, is_copy,
                               report, exclusion, summary, facets, digest)
             SELECT $6, id, $7, $8::text::date, $9, EXISTS (SELECT FROM runs WHERE figures_hash = $9),
                    $10, $11, $12::text::json, $13::text::json, $14
             FROM machine",
            &run.key.0[..],
            summary.cpu.slug,
            summary.cpu.core_kind.map(|kind| kind.to_string()).unwrap_or_default(),
            summary.cpu.platform.key(),
            run.network.0,
            run.id,
            &run.token.0[..],
            run.measured_on.to_string(),
            run.figures_hash,
            run.report,
            exclusion.as_deref(),
            json(summary),
            json(facets),
            digest
        )
        .execute(&mut *tx)
        .await?;
        tx.commit().await?;
        Ok(Stored::New)
    }

    /// With the key that uploaded the run, or its token. A machine goes with its last run.
    pub(crate) async fn delete(&self, id: Uuid, credential: &CredentialHash) -> Result<Deletion> {
        let mut tx = self.pool.begin().await?;
        take_turn(&mut tx, id, None).await?;
        let run = sqlx::query!(
            r#"SELECT r.machine_id, $2 IN (r.token_hash, m.key_hash) AS "allowed!"
               FROM runs r JOIN machines m ON m.id = r.machine_id WHERE r.id = $1 FOR UPDATE OF m"#,
            id,
            &credential.0[..]
        );
        let Some(run) = run.fetch_optional(&mut *tx).await? else {
            let deleted = sqlx::query!("SELECT id FROM deleted_runs WHERE id = $1", id)
                .fetch_optional(&mut *tx)
                .await?;
            return Ok(deleted.map_or(Deletion::Unknown, |_| Deletion::AlreadyDeleted));
        };
        if !run.allowed {
            return Ok(Deletion::WrongCredential);
        }
        sqlx::query!(
            "WITH gone AS (DELETE FROM runs WHERE id = $1) INSERT INTO deleted_runs VALUES ($1)",
            id
        )
        .execute(&mut *tx)
        .await?;
        sqlx::query!("DELETE FROM machines WHERE id = $1 AND NOT EXISTS (SELECT FROM runs WHERE machine_id = $1)", run.machine_id)
            .execute(&mut *tx)
            .await?;
        tx.commit().await?;
        Ok(Deletion::Done)
    }

    /// Whether anything changed.
    pub(crate) async fn update_derived(&self, id: Uuid, derived: &Derived) -> Result<bool> {
        let Derived { summary, facets, digest, exclusion } = derived;
        let update = sqlx::query!(
            "UPDATE runs SET exclusion = $2, summary = $3::text::json, facets = $4::text::json, digest = $5
             WHERE id = $1 AND (exclusion, summary::text, facets::text, digest) IS DISTINCT FROM ($2, $3, $4, $5)",
            id,
            exclusion.as_deref(),
            json(summary),
            json(facets),
            digest
        );
        Ok(update.execute(&self.pool).await?.rows_affected() == 1)
    }
}

/// Waits for other writers of this id or of these figures, on any replica. It also makes the
/// commit wait for the disk, in a database that is set not to.
async fn take_turn(tx: &mut PgConnection, id: Uuid, figures_hash: Option<&[u8]>) -> Result<()> {
    let key = |bytes: &[u8]| i32::from_le_bytes(bytes.as_chunks().0[0]);
    sqlx::query!(
        "SELECT pg_advisory_xact_lock(1, $1)::text AS id, pg_advisory_xact_lock(2, $2)::text AS figures,
                CASE current_setting('synchronous_commit')
                  WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END AS durable",
        key(id.as_bytes()),
        figures_hash.map(key)
    )
    .fetch_one(tx)
    .await?;
    Ok(())
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("it has only string keys")
}
