//! `import`: stores saved reports and other sites' dumps, and goes on past what it refuses.

use std::io::{Write, stderr, stdout};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use offsetbench_report::printable;

use crate::db::Db;
use crate::import::{Imported, Importer, SourceName, reports_in};

const PROGRESS_EVERY: Duration = Duration::from_secs(2);

struct Import {
    importer: Importer,
    new: usize,
    already_here: usize,
    deleted: usize,
    refused: usize,
    last_progress: Instant,
}

pub(crate) async fn import(db: &Db, source: SourceName, files: &[PathBuf]) -> Result<()> {
    let mut import = Import {
        importer: Importer::new(db, source).await?,
        new: 0,
        already_here: 0,
        deleted: 0,
        refused: 0,
        last_progress: Instant::now(),
    };
    for file in files {
        import.file(file).await?;
    }
    writeln!(stdout(), "Imported {}.", import.counts())?;
    ensure!(import.refused == 0, "some were refused; the others are stored");
    Ok(())
}

impl Import {
    async fn file(&mut self, file: &Path) -> Result<()> {
        let name = printable(&file.to_string_lossy());
        let reports = match reports_in(file) {
            Ok(reports) => reports,
            Err(error) => return self.refuse(&name, &format!("cannot read it: {error}")),
        };
        for report in reports {
            match report {
                Ok((None, json)) => self.run(&name, &json).await?,
                Ok((Some(line), json)) => self.run(&format!("{name}:{line}"), &json).await?,
                Err(error) => {
                    return self.refuse(&name, &format!("cannot read all of it: {error}"));
                }
            }
        }
        Ok(())
    }

    async fn run(&mut self, place: &str, json: &[u8]) -> Result<()> {
        match self.importer.import(json).await? {
            Imported::New => self.new += 1,
            Imported::AlreadyHere => self.already_here += 1,
            Imported::Deleted(id) => {
                self.deleted += 1;
                writeln!(stderr(), "{place}: run {id} was deleted here, and stays deleted")?;
            }
            Imported::Refused(why) => self.refuse(place, &why)?,
        }
        if self.last_progress.elapsed() >= PROGRESS_EVERY {
            self.last_progress = Instant::now();
            writeln!(stderr(), "At {place}: {}", self.counts())?;
        }
        Ok(())
    }

    fn refuse(&mut self, place: &str, why: &str) -> Result<()> {
        self.refused += 1;
        Ok(writeln!(stderr(), "{place}: {why}")?)
    }

    fn counts(&self) -> String {
        let others = [
            (self.already_here, "already here"),
            (self.deleted, "deleted here"),
            (self.refused, "refused"),
        ];
        let others = others.iter().filter(|(count, _)| *count > 0);
        let others: String = others.map(|(count, what)| format!(", {count} {what}")).collect();
        format!("{} new{others}", self.new)
    }
}
