//! `reapply`: brings withdrawals back from copies of a site's record, and opens the site.

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::Result;

use crate::db::Withdrawals;
use crate::withdrawal::Keeper;

/// The `copies` may overlap and come in any order. With none, the record is given up as lost.
pub(crate) async fn reapply(keeper: &Keeper, copies: &[PathBuf]) -> Result<()> {
    let mut brought = Withdrawals::default();
    for copy in copies {
        brought.merge(keeper.read_copy(copy)?);
    }
    let applied = keeper.merge(Some(brought)).await?;
    let (deleted, moderations) = (applied.erased.len(), applied.moderations);
    writeln!(
        stdout(),
        "Runs deleted again: {deleted}. Hides and restores applied: {moderations}."
    )?;
    Ok(writeln!(stdout(), "The site is open.")?)
}
