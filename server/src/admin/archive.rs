//! A backup that is to be restored, in whichever version of PostgreSQL and by whichever role.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::cluster::{Database, tools};
use crate::db::own_names;

/// A running server may hold one table and wait for another, while the restore does the reverse.
const ATTEMPTS_AFTER_DEADLOCK: usize = 5;
/// `pg_restore` 17 and later always sends this, and earlier servers refuse it. No flag leaves it
/// out, so `pg_restore` only writes a script, and `psql` runs that script without this line.
const REFUSED_BEFORE_17: &[u8] = b"SET transaction_timeout = 0;";

pub(super) struct Archive {
    file: File,
    pg_restore: PathBuf,
    schema: String,
    /// The entries of its table of contents that are the site's own.
    own_entries: NamedTempFile,
}

impl Archive {
    /// `-` is standard input. What can be read only once is first copied into `scratch`.
    pub(super) fn open(path: &Path, scratch: &Path) -> Result<Self> {
        let name = path.display();
        let file = rewindable(path, scratch).with_context(|| format!("cannot read {name}"))?;
        let pg_restore = tools::pg_restore()?;
        let contents =
            tools::run(Command::new(&pg_restore).arg("--list").stdin(from_start(&file)?))
                .with_context(|| format!("{name} is not a backup that this pg_restore can read"))?;
        let (schema, entries) =
            own_part(&contents).with_context(|| format!("{name} is not a backup of a site"))?;
        let mut own_entries = NamedTempFile::new_in(scratch)?;
        writeln!(own_entries, "{}", entries.join("\n"))?;
        Ok(Self { file, pg_restore, schema: schema.into(), own_entries })
    }

    pub(super) fn schema(&self) -> &str {
        &self.schema
    }

    /// All or nothing.
    pub(super) fn restore(&self, database: &Database) -> Result<()> {
        for _ in 1..ATTEMPTS_AFTER_DEADLOCK {
            match self.restore_once(database) {
                Err(error) if error.to_string().contains("deadlock") => {}
                outcome => return outcome,
            }
        }
        self.restore_once(database)
    }

    fn restore_once(&self, database: &Database) -> Result<()> {
        let mut pg_restore = Command::new(&self.pg_restore);
        pg_restore.args(["--file=-", "--clean", "--if-exists", "--no-owner", "--no-privileges"]);
        pg_restore.args(["--no-tablespaces", "--single-transaction", "--schema", &self.schema]);
        pg_restore.arg("--use-list").arg(self.own_entries.path());
        let mut psql = database.command(&self.pg_restore.with_file_name("psql"));
        psql.args(["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"]);

        let mut psql = tools::start(psql.stdin(Stdio::piped()).stdout(Stdio::null()))?;
        let mut pg_restore =
            tools::start(pg_restore.stdin(from_start(&self.file)?).stdout(Stdio::piped()))?;
        // A script that ends early lacks its COMMIT, and so changes nothing.
        let script = pg_restore.stdout.take().expect("it is piped");
        let passed_on = pass_on(script, psql.stdin.take().expect("it is piped"));
        let read = tools::finish("pg_restore", pg_restore);
        let executed = tools::finish("psql", psql).map_err(|error| database.with_advice(error));
        // If psql stopped first, pg_restore has only a broken pipe to report.
        match passed_on {
            Ok(()) => read.and(executed).map(drop),
            Err(broken) => executed.and(Err(broken.into())),
        }
    }
}

fn pass_on(script: impl Read, psql: impl Write) -> io::Result<()> {
    let mut psql = BufWriter::new(psql);
    for line in BufReader::new(script).split(b'\n') {
        let line = line?;
        if line != REFUSED_BEFORE_17 {
            psql.write_all(&line)?;
            psql.write_all(b"\n")?;
        }
    }
    psql.flush()
}

/// The site's schema, and the entries of the roles that own its tables and functions. The dump of a
/// managed database also has its provider's objects, which our role may neither drop nor create.
///
/// An entry looks like `219; 1259 16414 TABLE public runs offsetbench`, and ends with its owner.
fn own_part(contents: &str) -> Option<(&str, Vec<&str>)> {
    let schema = contents.lines().find_map(|entry| {
        Some(entry.split_once(" TABLE DATA ")?.1.split_once(" deleted_runs ")?.0)
    })?;
    let names = own_names();
    let creates_ours = |entry: &&str| {
        let has = |words: String| entry.contains(&words);
        let is_named = |name| {
            has(format!(" TABLE {schema} {name} ")) || has(format!(" FUNCTION {schema} {name}("))
        };
        names.iter().any(is_named)
    };
    let owners: HashSet<_> = contents.lines().filter(creates_ours).map(owner).collect();
    Some((schema, contents.lines().filter(|entry| owners.contains(owner(entry))).collect()))
}

fn owner(entry: &str) -> &str {
    entry.rsplit(' ').next().unwrap_or_default()
}

fn rewindable(path: &Path, scratch: &Path) -> io::Result<File> {
    if path != "-" && path.is_file() {
        return File::open(path);
    }
    let mut copy = tempfile::tempfile_in(scratch)?;
    if path == "-" {
        io::copy(&mut io::stdin(), &mut copy)?;
    } else {
        io::copy(&mut File::open(path)?, &mut copy)?;
    }
    Ok(copy)
}

fn from_start(mut file: &File) -> io::Result<File> {
    file.rewind()?;
    file.try_clone()
}
