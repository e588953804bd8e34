//! `hide` and `restore`.

use std::io::{Write, stdout};

use anyhow::{Context, Result};

use super::snapshots::snapshots;
use crate::db::{Action, Db, Hideable};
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
    let moderated = keeper.moderate(action, kind, &name, reason).await?;
    let (id, runs) = moderated.with_context(|| format!("no {kind} is known by {name}"))?;
    let state = if action == Action::Hide { "hidden" } else { "restored" };
    writeln!(stdout(), "The {kind} {id} is {state}.")?;
    if action == Action::Hide && !runs.is_empty() {
        snapshots(db, &runs).await?;
    }
    Ok(())
}

/// The run may be hidden or deleted.
pub(crate) async fn snapshots_of(db: &Db, run: &str) -> Result<()> {
    let id = bare_id(run);
    snapshots(db, &[id.parse().with_context(|| format!("{id} is not a run's id"))?]).await
}

/// The id in a page's address, whatever suffix, query or fragment follows it.
fn bare_id(id_or_address: &str) -> String {
    let text = id_or_address.trim();
    let after_route = ["runs/", "snapshots/"].iter().find_map(|route| text.rsplit_once(route));
    let from_id = after_route.map_or(text, |(_, rest)| rest);
    from_id.split(['/', '.', '?', '#']).next().unwrap_or_default().to_ascii_lowercase()
}
