//! Stores runs.

use jiff::civil::Date;
use uuid::Uuid;

use super::error::Result;
use super::pool::Db;
use crate::derive::{Derived, RULES};
use crate::visitor::secrets::{CredentialHash, Network};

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
    pub(crate) linkable: bool,
}

pub(crate) enum Stored {
    New,
    /// The same key sent this id before, with this packed report.
    Before(Vec<u8>),
    ByAnotherKey,
    Deleted,
}

impl Db {
    pub(crate) async fn store(&self, run: &NewRun) -> Result<Stored> {
        let mut tx = self.begin_upload(run.id, run.figures_hash.as_deref()).await?;
        let known = sqlx::query!(
            r#"SELECT EXISTS (SELECT FROM deleted_runs WHERE id = $1) AS "deleted!",
                      r.report AS "report?", m.key_hash = $2 AS same_key
               FROM (SELECT) AS always LEFT JOIN runs r ON r.id = $1 LEFT JOIN machines m ON m.id = r.machine_id"#,
            run.id,
            run.key.bytes()
        );
        let known = known.fetch_one(&mut *tx).await?;
        match known.report {
            _ if known.deleted => return Ok(Stored::Deleted),
            Some(report) if known.same_key == Some(true) => return Ok(Stored::Before(report)),
            Some(_) => return Ok(Stored::ByAnotherKey),
            None => {}
        }
        let Derived { machine, summary, facets, digest, exclusion } = &run.derived;
        sqlx::query!(
            "WITH machine AS (
               INSERT INTO machines AS m (key_hash, slug, core_kind, platform, network) VALUES ($1, $2, $3, $4, $5)
               ON CONFLICT (key_hash, slug, core_kind, platform)
               DO UPDATE SET network = coalesce(m.network, excluded.network) RETURNING id)
             INSERT INTO runs (id, machine_id, token_hash, measured_on, figures_hash, is_copy,
                               report, exclusion, summary, facets, digest, rules, linkable)
             SELECT $6, id, $7, $8::text::date, $9, EXISTS (SELECT FROM listed_runs WHERE figures_hash = $9),
                    $10, $11, $12::text::json, $13::text::json, $14, $15, $16
             FROM machine",
            run.key.bytes(),
            machine.slug,
            machine.core_kind,
            machine.platform,
            run.network.0,
            run.id,
            run.token.bytes(),
            run.measured_on.to_string(),
            run.figures_hash,
            run.report,
            exclusion.as_deref(),
            summary,
            facets,
            digest,
            RULES,
            run.linkable
        )
        .execute(&mut *tx)
        .await?;
        tx.commit().await?;
        Ok(Stored::New)
    }

    /// For a run that its owner has sent again, now knowing that it will be linked.
    pub(crate) async fn mark_linkable(&self, id: Uuid) -> Result<()> {
        sqlx::query!("UPDATE runs SET linkable = true WHERE id = $1 AND NOT linkable", id)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
