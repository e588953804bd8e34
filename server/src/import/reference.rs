//! The project's own runs, so that a new site has something to say.

use anyhow::Result;
use tracing::{info, warn};

use super::importer::{Imported, Importer};
use crate::db::Db;

pub(crate) const REFERENCE_SOURCE: &str = "the offsetbench project";
pub(crate) const REFERENCE_RUNS: [&[u8]; 8] = [
    include_bytes!("../../data/reference/skylake.json"),
    include_bytes!("../../data/reference/ice-lake.json"),
    include_bytes!("../../data/reference/zen2-rome.json"),
    include_bytes!("../../data/reference/zen3-milan.json"),
    include_bytes!("../../data/reference/zen3-milan-one-page.json"),
    include_bytes!("../../data/reference/zen4-genoa.json"),
    include_bytes!("../../data/reference/zen5-turin.json"),
    include_bytes!("../../data/reference/zen5-turin-one-page.json"),
];

/// Those that are stored already stay as they are, hidden or not.
pub(crate) async fn import_reference_runs(db: &Db) -> Result<()> {
    let importer = Importer::new(db, REFERENCE_SOURCE.parse().expect("it is a plain name")).await?;
    let mut new = 0;
    for run in REFERENCE_RUNS {
        match importer.import(run).await? {
            Imported::New => new += 1,
            Imported::AlreadyHere | Imported::Deleted(_) => {}
            Imported::Refused(why) => warn!(why, "a reference run is left out"),
        }
    }
    info!(new, "imported the reference runs");
    Ok(())
}
