use std::fmt;

use sqlx::PgConnection;
use uuid::Uuid;

use super::{Db, Result};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Target {
    Run,
    Machine,
    Network,
    Snapshot,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["run", "machine", "network", "snapshot"][*self as usize])
    }
}

impl Db {
    /// Gives the target's own id, or `None` if `id` names nothing.
    pub(crate) async fn set_hidden(
        &self,
        kind: Target,
        id: &str,
        hidden: bool,
        reason: &str,
    ) -> Result<Option<String>> {
        let mut tx = self.pool.begin().await?;
        let uuid = id.parse::<Uuid>().ok();
        let target = match kind {
            Target::Run => {
                sqlx::query_scalar!(
                    r#"UPDATE runs SET hidden = $2 WHERE id = $1 RETURNING id::text AS "id!""#,
                    uuid,
                    hidden
                )
                .fetch_optional(&mut *tx)
                .await?
            }
            Target::Machine => {
                sqlx::query_scalar!(
                    r#"UPDATE machines SET hidden = $2
                       WHERE public_id = $1 OR id = (SELECT machine_id FROM runs WHERE id = $1)
                       RETURNING public_id::text AS "id!""#,
                    uuid,
                    hidden
                )
                .fetch_optional(&mut *tx)
                .await?
            }
            Target::Network => set_network_hidden(&mut tx, id, hidden).await?,
            Target::Snapshot => {
                sqlx::query_scalar!(
                    "UPDATE snapshots SET hidden = $2 WHERE id = $1 RETURNING id",
                    id,
                    hidden
                )
                .fetch_optional(&mut *tx)
                .await?
            }
        };
        let Some(target) = target else { return Ok(None) };
        sqlx::query!(
            "WITH tell_servers AS (INSERT INTO changes (run_id) VALUES (NULL))
             INSERT INTO moderation_log (action, kind, target, reason) VALUES ($1, $2, $3, $4)",
            if hidden { "hide" } else { "restore" },
            kind.to_string(),
            target,
            reason
        )
        .execute(&mut *tx)
        .await?;
        tx.commit().await?;
        Ok(Some(target))
    }
}

/// A hidden network can outlive its runs, so it also answers to its own hash.
async fn set_network_hidden(
    tx: &mut PgConnection,
    id: &str,
    hidden: bool,
) -> Result<Option<String>> {
    let network = sqlx::query_scalar!(
        r#"SELECT network AS "network!" FROM machines
           WHERE public_id = $1 OR id = (SELECT machine_id FROM runs WHERE id = $1) OR network = $2
           UNION SELECT network FROM hidden_networks WHERE network = $2"#,
        id.parse::<Uuid>().ok(),
        u64::from_str_radix(id, 16).ok().map(u64::cast_signed)
    );
    let Some(network) = network.fetch_optional(&mut *tx).await? else { return Ok(None) };
    match hidden {
        true => {
            sqlx::query!("INSERT INTO hidden_networks VALUES ($1) ON CONFLICT DO NOTHING", network)
        }
        false => sqlx::query!("DELETE FROM hidden_networks WHERE network = $1", network),
    }
    .execute(tx)
    .await?;
    Ok(Some(format!("{network:016x}")))
}
