//! Applies this version's rules to the runs that an older version judged, while the site serves.

use std::collections::BTreeMap;
use std::panic::catch_unwind;

use anyhow::{Result, anyhow};
use offsetbench_report::Report;
use uuid::Uuid;

use crate::db::Db;
use crate::derive::{Derived, RULES};
use crate::packing::unpack_report;
use crate::visitor::cores::Cores;

/// The runs whose reports cannot be read, each with the cause. Such a run keeps what it has.
pub(crate) type Broken = BTreeMap<Uuid, anyhow::Error>;

#[derive(Default)]
pub(crate) struct Renewed {
    pub(crate) runs: usize,
    pub(crate) changed: usize,
}

/// A run can become stale at any time, by being found damaged or through an older replica that is
/// still taking uploads.
pub(crate) async fn renew_stale(db: &Db, cores: &Cores, broken: &mut Broken) -> Result<()> {
    db.mark_damaged_runs_stale().await?;
    if db.has_stale_runs().await?
        && let Renewed { runs: runs @ 1.., .. } = renew(db, cores, RULES, broken).await?
    {
        tracing::info!(runs, rules = RULES, "derived stale runs again");
    }
    Ok(())
}

/// Derives each run again that was judged by earlier `rules`, unless it is known to be `broken`.
pub(crate) async fn renew(
    db: &Db,
    cores: &Cores,
    rules: i32,
    broken: &mut Broken,
) -> Result<Renewed> {
    let (mut after, mut renewed) = (0, Renewed::default());
    loop {
        let mut batch = db.reports_judged_before(rules, after).await?;
        let Some(last) = batch.last() else { return Ok(renewed) };
        after = last.seq;
        batch.retain(|stored| !broken.contains_key(&stored.id));
        for stored in batch {
            match cores.run(|| derive(&stored.report)).await {
                Ok(derived) => {
                    renewed.changed += usize::from(db.update_derived(stored.id, &derived).await?);
                    renewed.runs += 1;
                }
                Err(cause) => {
                    db.note_unreadable(stored.id, &cause).await?;
                    broken.insert(stored.id, cause);
                }
            }
        }
    }
}

fn derive(packed: &[u8]) -> Result<Derived> {
    let report = Report::from_json(&unpack_report(packed)?)?;
    // A report that older rules could judge must not be able to stop the renewal of all others.
    catch_unwind(|| Derived::from(&report)).map_err(|_| anyhow!("judging it panicked"))
}
