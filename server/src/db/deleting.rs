//! Deletes runs. An id is remembered, so that its link says what became of it.

use uuid::Uuid;

use super::copies;
use super::error::Result;
use super::locks::Tx;
use super::pool::Db;
use crate::visitor::secrets::CredentialHash;

impl Db {
    /// Whether this is the run's token or the key that uploaded it; `None` if no such run is stored.
    pub(crate) async fn may_delete(
        &self,
        id: Uuid,
        credential: &CredentialHash,
    ) -> Result<Option<bool>> {
        let allowed = sqlx::query_scalar!(
            r#"SELECT $2 IN (r.token_hash, m.key_hash) AS "allowed!"
               FROM runs r JOIN machines m ON m.id = r.machine_id WHERE r.id = $1"#,
            id,
            credential.bytes()
        );
        Ok(allowed.fetch_optional(&self.pool).await?)
    }

    /// Hidden ones too.
    pub(crate) async fn runs_of_key(&self, key: &CredentialHash) -> Result<Vec<Uuid>> {
        let owned = sqlx::query_scalar!(
            "SELECT r.id FROM runs r JOIN machines m ON m.id = r.machine_id WHERE m.key_hash = $1",
            key.bytes()
        );
        Ok(owned.fetch_all(&self.pool).await?)
    }
}

/// Marks all these ids as deleted, and gives those that were stored.
pub(super) async fn erase(tx: &mut Tx, ids: &[Uuid]) -> Result<Vec<Uuid>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let gone = sqlx::query!(
        "WITH marked AS (INSERT INTO deleted_runs SELECT unnest($1::uuid[]) ON CONFLICT DO NOTHING)
         DELETE FROM runs WHERE id = ANY($1) RETURNING id, machine_id, figures_hash",
        ids
    );
    let gone = gone.fetch_all(&mut **tx).await?;
    let machines: Vec<_> = gone.iter().map(|run| run.machine_id).collect();
    forget_empty_machines(tx, &machines).await?;
    let figures: Vec<_> = gone.iter().filter_map(|run| run.figures_hash.clone()).collect();
    copies::reconsider(tx, &figures).await?;
    Ok(gone.iter().map(|run| run.id).collect())
}

/// A machine goes with its last run. A hidden one stays, without its network, until it is restored.
pub(super) async fn forget_empty_machines(tx: &mut Tx, machines: &[i64]) -> Result<()> {
    sqlx::query!(
        "WITH empty AS (
           SELECT id FROM machines m
           WHERE id = ANY($1) AND NOT EXISTS (SELECT FROM runs WHERE machine_id = m.id)),
         kept AS (UPDATE machines SET network = NULL WHERE hidden AND id IN (SELECT id FROM empty))
         DELETE FROM machines WHERE NOT hidden AND id IN (SELECT id FROM empty)",
        machines
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}
