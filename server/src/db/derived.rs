//! Finds the runs whose derived columns are stale, and replaces those columns.

use uuid::Uuid;

use super::copies;
use super::error::Result;
use super::pool::Db;
use crate::derive::{Derived, MachineFacts, RULES};

/// A report can be megabytes.
const BATCH: i64 = 8;

pub(crate) struct StoredReport {
    pub(crate) seq: i64,
    pub(crate) id: Uuid,
    /// Packed JSON.
    pub(crate) report: Vec<u8>,
}

impl Db {
    /// The next batch of runs that earlier `rules` judged, in order of upload and hidden ones
    /// included; empty at the end.
    pub(crate) async fn reports_judged_before(
        &self,
        rules: i32,
        after: i64,
    ) -> Result<Vec<StoredReport>> {
        let runs = sqlx::query_as!(
            StoredReport,
            "SELECT seq, id, report FROM runs WHERE rules < $1 AND seq > $2 ORDER BY seq LIMIT $3",
            rules,
            after,
            BATCH
        );
        Ok(runs.fetch_all(&self.pool).await?)
    }

    /// Asked every second, so it reads one end of an index and nothing else.
    pub(crate) async fn has_stale_runs(&self) -> Result<bool> {
        let oldest =
            sqlx::query_scalar!("SELECT min(rules) FROM runs").fetch_one(&self.pool).await?;
        Ok(oldest.is_some_and(|rules| rules < RULES))
    }

    /// For a run of which something stored cannot be read. This writes nothing, so that a visitor's
    /// request need not: the server's upkeep has the run derived again.
    pub(crate) fn note_damaged(&self, id: Uuid) {
        self.damaged.lock().expect("no holder panics").insert(id);
    }

    /// What a newer server wrote during an upgrade is left to that server.
    pub(crate) async fn mark_damaged_runs_stale(&self) -> Result<()> {
        let ids = Vec::from_iter(self.damaged.lock().expect("no holder panics").iter().copied());
        for id in ids {
            let marking =
                sqlx::query!("UPDATE runs SET rules = 0 WHERE id = $1 AND rules = $2", id, RULES);
            if marking.execute(&self.pool).await?.rows_affected() > 0 {
                tracing::warn!(run = %id, "a damaged run will be derived again");
            }
            self.damaged.lock().expect("no holder panics").remove(&id);
        }
        Ok(())
    }

    /// For a report that is damaged. It is logged the first time only, and `recent` shows it until it
    /// has been derived again.
    pub(crate) async fn note_unreadable(&self, id: Uuid, cause: &anyhow::Error) -> Result<()> {
        let noting = sqlx::query!(
            "UPDATE runs SET is_unreadable = true, rules = 0
             WHERE id = $1 AND NOT is_unreadable AND rules <= $2",
            id,
            RULES
        );
        if noting.execute(&self.pool).await?.rows_affected() > 0 {
            tracing::error!(run = %id, cause = format!("{cause:#}"), "a stored report is unreadable");
        }
        Ok(())
    }

    /// Whether anything but the version changed. The results of newer rules are kept.
    pub(crate) async fn update_derived(&self, id: Uuid, derived: &Derived) -> Result<bool> {
        let Derived { machine, summary, facets, digest, exclusion } = derived;
        let stored = sqlx::query!(
            r#"SELECT r.rules, (m.slug, m.core_kind, m.platform) <> ($2, $3, $4) AS "misfiled!",
                      (exclusion, summary::text, facets::text, digest) IS DISTINCT FROM ($5, $6, $7, $8) AS "differs!"
               FROM runs r JOIN machines m ON m.id = r.machine_id WHERE r.id = $1"#,
            id,
            machine.slug,
            machine.core_kind,
            machine.platform,
            exclusion.as_deref(),
            summary,
            facets,
            digest
        );
        let stored = stored.fetch_optional(&self.pool).await?;
        let Some(stored) = stored.filter(|stored| stored.rules <= RULES) else { return Ok(false) };
        // First, so that a run whose move was cut short is still stale.
        if stored.misfiled {
            self.move_to_machine(id, machine).await?;
        }
        if stored.differs || stored.rules < RULES {
            sqlx::query!(
                "UPDATE runs SET exclusion = $2, summary = $3::text::json, facets = $4::text::json,
                                 digest = $5, rules = $6, is_unreadable = false
                 WHERE id = $1 AND rules <= $6",
                id,
                exclusion.as_deref(),
                summary,
                facets,
                digest,
                RULES
            )
            .execute(&self.pool)
            .await?;
        }
        Ok(stored.misfiled || stored.differs)
    }

    /// Files a run under the machine that a new upload of it would go to.
    async fn move_to_machine(&self, id: Uuid, facts: &MachineFacts) -> Result<()> {
        let mut tx = self.begin_alone().await?;
        let moved = sqlx::query!(
            r#"WITH source AS (SELECT m.* FROM machines m JOIN runs r ON r.machine_id = m.id WHERE r.id = $1),
               target AS (
                 INSERT INTO machines AS m (key_hash, slug, core_kind, platform, network, hidden)
                 SELECT key_hash, $2, $3, $4, network, hidden FROM source
                 ON CONFLICT (key_hash, slug, core_kind, platform) DO UPDATE
                 SET hidden = m.hidden OR excluded.hidden, network = coalesce(m.network, excluded.network)
                 RETURNING id)
               UPDATE runs SET machine_id = target.id FROM source, target WHERE runs.id = $1
               RETURNING source.id AS "source!", target.id AS "target!""#,
            id,
            facts.slug,
            facts.core_kind,
            facts.platform
        );
        let Some(moved) = moved.fetch_optional(&mut *tx).await? else { return Ok(()) };
        let emptied = sqlx::query!(
            "DELETE FROM machines WHERE id = $1 AND NOT EXISTS (SELECT FROM runs WHERE machine_id = $1)
             RETURNING public_id, network",
            moved.source
        );
        // Two rows have turned out to be one machine, which keeps its first id and network.
        if let Some(source) = emptied.fetch_optional(&mut *tx).await?
            && moved.source < moved.target
        {
            sqlx::query!(
                "UPDATE machines SET public_id = $2, network = $3 WHERE id = $1",
                moved.target,
                source.public_id,
                source.network
            )
            .execute(&mut *tx)
            .await?;
        }
        let runs = sqlx::query_scalar!("SELECT id FROM runs WHERE machine_id = $1", moved.target);
        let runs = runs.fetch_all(&mut *tx).await?;
        copies::listing_changed(&mut tx, &runs).await?;
        Ok(tx.commit().await?)
    }
}
