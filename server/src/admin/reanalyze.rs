//! `reanalyze`: derives every run again, whether or not it is marked as stale.

use std::io::{Write, stderr, stdout};

use anyhow::{Result, ensure};

use crate::catalog::rederive::derive_again;
use crate::db::Db;

pub(crate) async fn reanalyze(db: &Db) -> Result<()> {
    let (mut after, mut read, mut changed, mut unreadable) = (0, 0, 0, 0);
    loop {
        let batch = db.stored_reports(after).await?;
        let Some(last) = batch.last() else { break };
        after = last.seq;
        for stored in batch {
            read += 1;
            match derive_again(&stored) {
                Ok(derived) => changed += u64::from(db.update_derived(stored.id, &derived).await?),
                Err(error) => {
                    unreadable += 1;
                    db.note_unreadable(stored.id, &error).await?;
                    writeln!(stderr(), "run {} is left as it was: {error:#}", stored.id)?;
                }
            }
        }
    }
    writeln!(stdout(), "Read {read} runs; {changed} changed.")?;
    ensure!(unreadable == 0, "{unreadable} runs could not be read");
    Ok(())
}
