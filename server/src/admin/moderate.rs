//! `hide`, `restore` and `snapshots`.

use std::io::{Write, stdout};

use anyhow::{Context, Result};
use uuid::Uuid;

use crate::db::{Action, Db, Hideable, Withdrawals};
use crate::withdrawal::Keeper;

pub(crate) async fn moderate(
    db: &Db,
    keeper: &Keeper,
    action: Action,
    kind: Hideable,
    id_or_address: &str,
    reason: &str,
) -> Result<()> {
    let name = bare_id(id_or_address);
    keeper.merge(None).await?;
    let moderations = db.moderations_for(action, kind, &name).await?;
    let id =
        moderations.first().with_context(|| format!("no {kind} is known by {name}"))?.id.clone();
    let runs = keeper.withdraw(Withdrawals::of([], moderations), reason).await?.moderated_runs;
    let state = if action == Action::Hide { "hidden" } else { "restored" };
    writeln!(stdout(), "The {kind} {id} is {state}.")?;
    if action == Action::Hide && !runs.is_empty() {
        list_snapshots(db, &runs).await?;
    }
    Ok(())
}

/// The run may be hidden or deleted.
pub(crate) async fn snapshots_of(db: &Db, run: &str) -> Result<()> {
    let id = bare_id(run);
    list_snapshots(db, &[id.parse().with_context(|| format!("{id} is not a run's id"))?]).await
}

/// Lists the frozen pages that rest on these runs. Hiding a run does not change those.
async fn list_snapshots(db: &Db, runs: &[Uuid]) -> Result<()> {
    let touched = db.snapshots_touched_by(runs).await?;
    let mut out = stdout().lock();
    if touched.is_empty() {
        return Ok(writeln!(out, "No snapshot rests on it.")?);
    }
    writeln!(out, "These snapshots rest on it. Each stays as it is, unless you hide it:")?;
    for snapshot in touched {
        let doubt = if snapshot.is_certain { "" } else { " (perhaps: it lists no runs)" };
        let state = if snapshot.hidden { " (hidden)" } else { "" };
        writeln!(out, "{}  {}  {}{doubt}{state}", snapshot.id, snapshot.taken_on, snapshot.path)?;
    }
    Ok(())
}

/// The id in a page's address, whatever suffix, query or fragment follows it.
fn bare_id(id_or_address: &str) -> String {
    let text = id_or_address.trim();
    let after_route = ["runs/", "snapshots/"].iter().find_map(|route| text.rsplit_once(route));
    let from_id = after_route.map_or(text, |(_, rest)| rest);
    from_id.split(['/', '.', '?', '#']).next().unwrap_or_default().to_ascii_lowercase()
}
