//! Stores runs.

use jiff::civil::Date;
use offsetbench_report::limits::REPORT_BYTES;
use offsetbench_report::{Report, ReportError};
use uuid::Uuid;

use super::copies;
use super::error::Result;
use super::pool::Db;
use crate::derive::{Derived, RULES, figures_hash};
use crate::packing::pack_report;
use crate::visitor::secrets::{CredentialHash, Network};

pub(crate) struct NewRun {
    pub(crate) id: Uuid,
    measured_on: Date,
    /// Packed JSON.
    pub(crate) report: Vec<u8>,
    figures_hash: Option<Vec<u8>>,
    derived: Derived,
    pub(crate) sender: Sender,
}

pub(crate) struct Sender {
    pub(crate) key: CredentialHash,
    pub(crate) token: CredentialHash,
    pub(crate) network: Network,
    pub(crate) linkable: bool,
    /// This and the next two are for an imported run.
    pub(crate) source: Option<String>,
    /// Its id at that source, which it keeps unless another machine here has it.
    pub(crate) machine: Option<Uuid>,
    pub(crate) uploaded_on: Option<Date>,
}

pub(crate) enum Stored {
    New,
    /// This id is stored already, with this packed report.
    Before {
        report: Vec<u8>,
        by_same_key: bool,
    },
    Deleted,
}

impl NewRun {
    pub(crate) fn of(report: &Report, sender: Sender) -> Result<Self, ReportError> {
        let json = report.to_json();
        // Absent fields are written as null, and what is stored must stay readable.
        if json.len() > REPORT_BYTES {
            return Err(ReportError::TooLarge);
        }
        Ok(Self {
            id: report.id,
            measured_on: report.measured_on,
            report: pack_report(&json),
            figures_hash: figures_hash(report),
            derived: Derived::from(report),
            sender,
        })
    }
}

impl Db {
    pub(crate) async fn store(&self, run: &NewRun) -> Result<Stored> {
        let mut tx = self.begin_upload(run.id, run.figures_hash.as_deref()).await?;
        let known = sqlx::query!(
            r#"SELECT EXISTS (SELECT FROM deleted_runs WHERE id = $1) AS "deleted!",
                      r.report AS "report?", m.key_hash = $2 AS same_key
               FROM (SELECT) AS always LEFT JOIN runs r ON r.id = $1 LEFT JOIN machines m ON m.id = r.machine_id"#,
            run.id,
            run.sender.key.bytes()
        );
        let known = known.fetch_one(&mut *tx).await?;
        match known.report {
            _ if known.deleted => return Ok(Stored::Deleted),
            Some(report) => {
                return Ok(Stored::Before { report, by_same_key: known.same_key == Some(true) });
            }
            None => {}
        }
        let Derived { machine, summary, facets, digest, exclusion } = &run.derived;
        sqlx::query!(
            "WITH machine AS (
               INSERT INTO machines AS m (key_hash, slug, core_kind, platform, network, public_id)
               VALUES ($1, $2, $3, $4, $5, coalesce(
                 (SELECT $18::uuid WHERE NOT EXISTS (SELECT FROM machines WHERE public_id = $18)), gen_random_uuid()))
               ON CONFLICT (key_hash, slug, core_kind, platform)
               DO UPDATE SET network = coalesce(m.network, excluded.network) RETURNING id)
             INSERT INTO runs (id, machine_id, token_hash, measured_on, figures_hash, is_copy,
                               report, exclusion, summary, facets, digest, rules, linkable, source, uploaded_on)
             SELECT $6, id, $7, $8::text::date, $9, EXISTS (SELECT FROM listed_runs WHERE figures_hash = $9),
                    $10, $11, $12::text::json, $13::text::json, $14, $15, $16, $17,
                    least($19::text::date, (now() AT TIME ZONE 'UTC')::date)
             FROM machine",
            run.sender.key.bytes(),
            machine.slug,
            machine.core_kind,
            machine.platform,
            run.sender.network.0,
            run.id,
            run.sender.token.bytes(),
            run.measured_on.to_string(),
            run.figures_hash,
            run.report,
            exclusion.as_deref(),
            summary,
            facets,
            digest,
            RULES,
            run.sender.linkable,
            run.sender.source,
            run.sender.machine,
            run.sender.uploaded_on.map(|date| date.to_string())
        )
        .execute(&mut *tx)
        .await?;
        tx.commit().await?;
        Ok(Stored::New)
    }

    /// A machine keeps its first network, unless that was one of `proxies`: it then uploaded before
    /// the proxy was trusted, and now takes its `own`. It does not leave a hidden network.
    pub(crate) async fn leave_proxys_network(
        &self,
        run: Uuid,
        proxies: &[Network],
        own: Network,
    ) -> Result<()> {
        let others = proxies.iter().filter(|network| **network != own);
        let proxies = Vec::from_iter(others.map(|network| network.0));
        let misplaced = sqlx::query_scalar!(
            "SELECT m.id FROM machines m JOIN runs r ON r.machine_id = m.id
             WHERE r.id = $1 AND m.network = ANY($2) AND m.network NOT IN (SELECT network FROM hidden_networks)",
            run,
            &proxies
        );
        let Some(machine) = misplaced.fetch_optional(&self.pool).await? else { return Ok(()) };
        let mut tx = self.begin_alone().await?;
        let runs = sqlx::query_scalar!(
            "WITH moved AS (UPDATE machines SET network = $2 WHERE id = $1 AND network IS NOT NULL)
             SELECT id FROM runs WHERE machine_id = $1",
            machine,
            own.0
        );
        let runs = runs.fetch_all(&mut *tx).await?;
        copies::listing_changed(&mut tx, &runs).await?;
        Ok(tx.commit().await?)
    }

    /// For a run that its owner has sent again, now knowing that it will be linked.
    pub(crate) async fn mark_linkable(&self, id: Uuid) -> Result<()> {
        sqlx::query!("UPDATE runs SET linkable = true WHERE id = $1 AND NOT linkable", id)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
