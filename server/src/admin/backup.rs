//! `backup`: writes the site's own objects as a dump in `pg_dump`'s custom format.

use std::io::{Write, stdout};
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::cluster::{Database, tools};
use crate::db::{self, Surroundings};

/// `-` is standard output.
pub(crate) async fn backup(database: &Database, file: &Path) -> Result<()> {
    let Surroundings { major_version, schema, foreign_tables } =
        db::surroundings(database.options()).await?;
    let mut pg_dump = database.command(&tools::pg_dump(major_version.try_into()?)?);
    pg_dump.args(["--format=custom", "--no-unlogged-table-data", "--schema", &schema]);
    for table in &foreign_tables {
        pg_dump.args(["--exclude-table", table]);
    }
    if file == "-" {
        return tools::run(pg_dump.stdout(Stdio::inherit())).map(drop);
    }
    ensure!(!file.exists() || file.is_file(), "{} is not a plain file", file.display());
    let unwritable = || format!("cannot write {}", file.display());
    // Under another name until it is whole, so that a failure costs no earlier backup.
    let folder = file.parent().with_context(unwritable)?;
    let staged = NamedTempFile::with_suffix_in(".partial", folder).with_context(unwritable)?;
    tools::run(pg_dump.stdout(staged.as_file().try_clone()?))?;
    staged.as_file().sync_all().with_context(unwritable)?;
    staged.persist(file).with_context(unwritable)?;
    Ok(writeln!(stdout(), "Backed up to {}. Keep it private.", file.display())?)
}
