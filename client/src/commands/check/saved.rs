//! `offsetbench show`, for the files that `check --output` wrote.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::commands::Usage;
use crate::commands::show::OutputFormat;
use crate::terminal::check as words;
use crate::terminal::{print, tell};
use offsetbench_check::CheckFindings;

/// 4,096 sites of 64 long frames each stay under this.
const MOST_BYTES: u64 = 256 << 20;
/// However its keys were sorted or indented since, one of these is within the first bytes.
const TELLTALE_KEYS: [&str; 2] = ["\"cpu_seconds\"", "\"checked\""];
const TELLTALE_WITHIN: u64 = 256;

/// `None` unless the first file holds findings.
pub(in crate::commands) fn show(files: &[PathBuf], format: OutputFormat) -> Option<Result<()>> {
    // A pipe can be read only once, and a report may be coming through it.
    let first = files.first().filter(|file| file.is_file())?;
    let start = read_start(first, TELLTALE_WITHIN).ok()?;
    let start = String::from_utf8_lossy(&start);
    TELLTALE_KEYS.iter().any(|key| start.contains(key)).then(|| show_all(files, format))
}

fn show_all(files: &[PathBuf], format: OutputFormat) -> Result<()> {
    if let [file] = files {
        match format {
            OutputFormat::Text => return print(&words::saved_findings(&read(file)?)),
            OutputFormat::Json => return print(&(serde_json::to_string(&read(file)?)? + "\n")),
            OutputFormat::Csv | OutputFormat::Benchtest => {}
        }
    }
    let render: fn(&[(String, CheckFindings)]) -> String = match format {
        OutputFormat::Text => words::fleet_text,
        OutputFormat::Csv => words::fleet_csv,
        OutputFormat::Json => json,
        OutputFormat::Benchtest => {
            bail!(Usage("--format benchtest takes a report, not findings".into()))
        }
    };
    let mut all = Vec::new();
    for file in files {
        match read(file) {
            Ok(findings) => all.push((file.display().to_string(), findings)),
            Err(error) => tell(&format!("offsetbench: {error:#}")),
        }
    }
    print(&render(&all))?;
    ensure!(
        all.len() == files.len(),
        "{} of {} files could not be read",
        files.len() - all.len(),
        files.len()
    );
    Ok(())
}

/// An array, in the order of the files.
fn json(all: &[(String, CheckFindings)]) -> String {
    let findings: Vec<_> = all.iter().map(|(_, findings)| findings).collect();
    serde_json::to_string(&findings).expect("findings are plain data") + "\n"
}

fn read(file: &Path) -> Result<CheckFindings> {
    let name = file.display();
    let bytes = read_start(file, MOST_BYTES + 1).with_context(|| format!("cannot read {name}"))?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "{name} is larger than {} MiB", MOST_BYTES >> 20);
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    serde_json::from_slice(json)
        .with_context(|| format!("{name} does not hold findings of `check`"))
}

fn read_start(file: &Path, most: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
