//! Hides and restores runs, machines, networks and snapshots.

use uuid::Uuid;

use super::deleting::forget_empty_machines;
use super::error::{Result, parse_stored};
use super::locks::Tx;
use super::pool::Db;
use super::withdrawals::{Action, Hideable, Moderation};

impl Db {
    /// What it takes to hide or restore the thing that `name` names, its own id first; empty if there
    /// is no such thing. What was hidden once keeps its name, even if it is no longer stored.
    pub(crate) async fn moderations_for(
        &self,
        action: Action,
        kind: Hideable,
        name: &str,
    ) -> Result<Vec<Moderation>> {
        let subject = sqlx::query!(
            r#"WITH machine AS (
                 SELECT * FROM machines WHERE public_id = $3 OR id = (SELECT machine_id FROM runs WHERE id = $3)
                 ORDER BY public_id = $3 LIMIT 1)
               SELECT id AS "id!", fingerprint FROM (
                 SELECT 1, id::text, NULL FROM runs WHERE $1 = 'run' AND id = $3
                 UNION ALL SELECT 1, id, NULL FROM snapshots WHERE $1 = 'snapshot' AND id = $2
                 UNION ALL SELECT 1, public_id::text, fingerprint_of(key_hash, slug, core_kind, platform)
                   FROM machine WHERE $1 = 'machine'
                 UNION ALL SELECT 1, lpad(to_hex(network), 16, '0'), NULL FROM machines
                   WHERE $1 = 'network' AND network IN ((SELECT network FROM machine), $4)
                 UNION ALL SELECT 2, target, fingerprint FROM moderation_log WHERE kind = $1 AND target = $2
               ) AS found (rank, id, fingerprint)
               ORDER BY rank, fingerprint NULLS LAST LIMIT 1"#,
            kind as Hideable,
            name,
            name.parse::<Uuid>().ok(),
            parse_network(name)
        );
        let Some(subject) = subject.fetch_optional(&self.pool).await? else {
            return Ok(Vec::new());
        };
        // A clock that was set back must not let an earlier decision stand.
        let context = sqlx::query!(
            r#"SELECT to_json(greatest(clock_timestamp(), max(at) + interval '1 microsecond')) #>> '{}' AS "at!",
                      array(SELECT DISTINCT target FROM moderation_log
                            WHERE fingerprint = $1 AND target <> $2) AS "other_ids!"
               FROM moderation_log"#,
            subject.fingerprint,
            subject.id
        );
        let context = context.fetch_one(&self.pool).await?;
        let at = parse_stored(&context.at)?;
        let of = |id, fingerprint| Moderation { action, kind, id, at, fingerprint };
        Ok(match action {
            Action::Hide => vec![of(subject.id, subject.fingerprint)],
            Action::Restore => {
                [subject.id].into_iter().chain(context.other_ids).map(|id| of(id, None)).collect()
            }
        })
    }
}

/// Gives the runs that it reaches.
pub(super) async fn apply(tx: &mut Tx, moderation: &Moderation, reason: &str) -> Result<Vec<Uuid>> {
    let Moderation { action, kind, id, at, fingerprint } = moderation;
    sqlx::query!(
        "INSERT INTO moderation_log (at, action, kind, target, reason, fingerprint)
         VALUES ($1::text::timestamptz, $2, $3, $4, $5, $6)",
        at.to_string(),
        *action as Action,
        *kind as Hideable,
        id,
        reason,
        fingerprint.as_deref()
    )
    .execute(&mut **tx)
    .await?;
    let hidden = *action == Action::Hide;
    match kind {
        Hideable::Run => set_run_hidden(tx, id, hidden).await,
        Hideable::Machine => set_machine_hidden(tx, id, hidden).await,
        Hideable::Network => set_network_hidden(tx, id, hidden).await,
        Hideable::Snapshot => set_snapshot_hidden(tx, id, hidden).await.map(|()| Vec::new()),
    }
}

async fn set_run_hidden(tx: &mut Tx, id: &str, hidden: bool) -> Result<Vec<Uuid>> {
    let run = sqlx::query_scalar!(
        "UPDATE runs SET hidden = $2 WHERE id = $1 RETURNING id",
        id.parse::<Uuid>().ok(),
        hidden
    );
    Ok(run.fetch_all(&mut **tx).await?)
}

/// One machine can have had several ids. It stays hidden while the hide of any of them stands.
async fn set_machine_hidden(tx: &mut Tx, id: &str, hidden: bool) -> Result<Vec<Uuid>> {
    let machines = sqlx::query!(
        r#"WITH forgotten AS (
             UPDATE moderation_log SET fingerprint = NULL WHERE NOT $2 AND kind = 'machine' AND target = $1)
           UPDATE machines m SET hidden = $2 OR EXISTS (
             SELECT FROM moderation_log
             WHERE target <> $1 AND fingerprint = fingerprint_of(m.key_hash, m.slug, m.core_kind, m.platform))
           WHERE public_id = $3 OR fingerprint_of(key_hash, slug, core_kind, platform) = ANY(array(
             SELECT fingerprint FROM moderation_log WHERE kind = 'machine' AND target = $1))
           RETURNING id, array(SELECT id FROM runs WHERE machine_id = m.id) AS "runs!""#,
        id,
        hidden,
        id.parse::<Uuid>().ok()
    );
    let machines = machines.fetch_all(&mut **tx).await?;
    forget_empty_machines(tx, &Vec::from_iter(machines.iter().map(|machine| machine.id))).await?;
    Ok(machines.into_iter().flat_map(|machine| machine.runs).collect())
}

async fn set_network_hidden(tx: &mut Tx, id: &str, hidden: bool) -> Result<Vec<Uuid>> {
    let Some(network) = parse_network(id) else { return Ok(Vec::new()) };
    let change = if hidden {
        sqlx::query!("INSERT INTO hidden_networks VALUES ($1) ON CONFLICT DO NOTHING", network)
    } else {
        sqlx::query!("DELETE FROM hidden_networks WHERE network = $1", network)
    };
    change.execute(&mut **tx).await?;
    let runs = sqlx::query_scalar!(
        "SELECT r.id FROM runs r JOIN machines m ON m.id = r.machine_id WHERE m.network = $1",
        network
    );
    Ok(runs.fetch_all(&mut **tx).await?)
}

async fn set_snapshot_hidden(tx: &mut Tx, id: &str, hidden: bool) -> Result<()> {
    // A change to a run that does not exist makes the servers drop their cached pages.
    sqlx::query!(
        "WITH told AS (INSERT INTO changes (run_id) VALUES ($3))
         UPDATE snapshots SET hidden = $2 WHERE id = $1",
        id,
        hidden,
        Uuid::nil()
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

fn parse_network(id: &str) -> Option<i64> {
    u64::from_str_radix(id, 16).ok().map(u64::cast_signed)
}
