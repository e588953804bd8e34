//! Applies this version's rules to the runs that an older version judged, while the site serves.

use std::collections::HashSet;
use std::panic::catch_unwind;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use offsetbench_report::Report;
use tokio::time::sleep;
use tracing::{info, warn};
use uuid::Uuid;

use crate::db::{Db, DbError, StoredReport};
use crate::derive::{Derived, RULES};
use crate::packing::unpack_report;
use crate::visitor::cores::Cores;

const PAUSE: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(10);

pub(crate) fn derive_again(stored: &StoredReport) -> Result<Derived> {
    let report = Report::from_json(&unpack_report(&stored.report)?)?;
    // A report that older rules could judge must not be able to stop the renewal of all others.
    catch_unwind(|| Derived::from(&report)).map_err(|_| anyhow!("judging it panicked"))
}

/// Never returns: a run can become stale at any time, by being found unreadable or through an older
/// replica that is still taking uploads.
pub(crate) async fn keep_current(db: Db, cores: Arc<Cores>) {
    let mut broken = HashSet::new();
    loop {
        match one_pass(&db, &cores, &mut broken).await {
            Ok(0) => {}
            Ok(runs) => info!(runs, rules = RULES, "derived stale runs again"),
            Err(error) => {
                warn!(%error, "cannot derive stale runs again");
                sleep(PAUSE_AFTER_FAILURE).await;
            }
        }
        sleep(PAUSE).await;
    }
}

/// Gives the number of runs brought up to date. A run whose report itself cannot be read keeps what
/// it has, and goes into `broken` so that it is tried only once.
async fn one_pass(db: &Db, cores: &Cores, broken: &mut HashSet<Uuid>) -> Result<u64, DbError> {
    if !db.has_stale_runs().await? {
        return Ok(0);
    }
    let (mut after, mut renewed) = (0, 0);
    loop {
        let batch = db.stale_reports(after).await?;
        let Some(last) = batch.last() else { return Ok(renewed) };
        after = last.seq;
        for stored in batch {
            let id = stored.id;
            if broken.contains(&id) {
                continue;
            }
            match cores.run(move || derive_again(&stored)).await {
                Ok(derived) => {
                    db.update_derived(id, &derived).await?;
                    renewed += 1;
                }
                Err(cause) => {
                    db.note_unreadable(id, &cause).await?;
                    broken.insert(id);
                }
            }
        }
    }
}
