//! `reanalyze`: derives every run again, whether or not it is marked as stale.

use std::io::{Write, stderr, stdout};

use anyhow::{Result, ensure};

use crate::catalog::rederive::{Broken, Renewed, renew};
use crate::db::Db;
use crate::visitor::cores::Cores;

pub(crate) async fn reanalyze(db: &Db) -> Result<()> {
    let mut broken = Broken::new();
    let Renewed { runs, changed } =
        renew(db, &Cores::of_this_machine(), i32::MAX, &mut broken).await?;
    for (id, cause) in &broken {
        writeln!(stderr(), "run {id} is left as it was: {cause:#}")?;
    }
    writeln!(stdout(), "Read {} runs; {changed} changed.", runs + broken.len())?;
    ensure!(broken.is_empty(), "{} runs could not be read", broken.len());
    Ok(())
}
