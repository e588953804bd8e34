//! Reads the reports that the user names.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::read::MultiGzDecoder;
use offsetbench_report::{Report, ReportError, limits};

/// One byte past the limit, so that a longer input is refused rather than cut.
const MOST_BYTES: u64 = limits::DUMP_LINE_BYTES as u64 + 1;

/// For commands that hold all of their reports in memory at once.
const MOST_AT_ONCE: usize = 100;

/// A report, or one line of a site's dump.
pub(super) fn read(file: &Path) -> Result<Report> {
    let mut bytes = Vec::new();
    File::open(file)
        .and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", file.display()))?;
    Report::from_json_or_dump_line(&bytes).with_context(|| file.display().to_string())
}

/// Whether the file is named as a site's dump is, and so holds a report on each line.
pub(super) fn is_dump(file: &Path) -> bool {
    is_named(file, ".jsonl") || is_named(file, ".jsonl.gz")
}

fn is_named(file: &Path, ending: &str) -> bool {
    file.to_string_lossy().to_ascii_lowercase().ends_with(ending)
}

/// Hands `visit` each report in `file` with its name, one at a time, since a dump can be gigabytes.
pub(super) fn read_each(file: &Path, mut visit: impl FnMut(String, Result<Report>)) {
    let name = file.display().to_string();
    if !is_dump(file) {
        return visit(name, read(file));
    }
    let visited = for_each_line(file, |number, line| {
        let name = format!("{name}:{number}");
        let report = Report::from_json_or_dump_line(line).context(name.clone());
        visit(name, report);
    });
    if let Err(error) = visited {
        visit(name.clone(), Err(error).context(format!("cannot read {name}")));
    }
}

/// Every report in `files`, with its name. One that cannot be read fails them all.
pub(super) fn read_all(files: &[PathBuf]) -> Result<Vec<(String, Report)>> {
    let mut reports = Vec::new();
    for file in files {
        read_each(file, |name, report| {
            if reports.len() <= MOST_AT_ONCE {
                reports.push(report.map(|report| (name, report)));
            }
        });
        ensure!(reports.len() <= MOST_AT_ONCE, "more than the limit of {MOST_AT_ONCE} reports");
    }
    reports.into_iter().collect()
}

/// Leaves out blank lines. Lines are numbered from 1.
fn for_each_line(file: &Path, mut visit: impl FnMut(usize, &[u8])) -> io::Result<()> {
    let opened = File::open(file)?;
    let mut lines: Box<dyn BufRead> = if is_named(file, ".gz") {
        Box::new(BufReader::new(MultiGzDecoder::new(opened)))
    } else {
        Box::new(BufReader::new(opened))
    };
    let mut line = Vec::new();
    let mut is_empty = true;
    for number in 1.. {
        line.clear();
        let length = lines.by_ref().take(MOST_BYTES).read_until(b'\n', &mut line)?;
        if length == 0 {
            break;
        }
        if length > limits::DUMP_LINE_BYTES {
            return Err(io::Error::other(format!("line {number}: {}", ReportError::TooLarge)));
        }
        if !line.trim_ascii().is_empty() {
            is_empty = false;
            visit(number, &line);
        }
    }
    if is_empty { Err(io::Error::other("it holds no report")) } else { Ok(()) }
}
