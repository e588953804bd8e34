//! Reads the files that the user names, each by what it holds.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use flate2::read::MultiGzDecoder;
use offsetbench_report::{Report, ReportError, limits};
use serde::de::IgnoredAny;

use super::check::CheckFindings;

/// One byte past the limit, so that a longer input is refused rather than cut.
const MOST_BYTES: u64 = limits::DUMP_LINE_BYTES as u64 + 1;
/// 4,096 sites of 64 long frames each stay under this.
const MOST_FINDINGS_BYTES: u64 = 256 << 20;
const GZIP: &[u8] = &[0x1f, 0x8b];
/// For commands that hold all of their reports in memory at once.
const MOST_AT_ONCE: usize = 100;

pub(super) enum Saved {
    Report(Box<Report>),
    Findings(Box<CheckFindings>),
}

/// A report, or one line of a site's dump.
pub(super) fn read(file: &Path) -> Result<Report> {
    let mut bytes = Vec::new();
    File::open(file)
        .and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", file.display()))?;
    Report::from_json_or_dump_line(&bytes).with_context(|| file.display().to_string())
}

/// Every report in `files`, with its name. One that cannot be read fails them all.
pub(super) fn read_all(files: &[PathBuf]) -> Result<Vec<(String, Report)>> {
    let mut reports = Vec::new();
    for file in files {
        read_each(file, |name, saved| match saved {
            _ if reports.len() > MOST_AT_ONCE => {}
            Ok(Saved::Report(report)) => reports.push(Ok((name, *report))),
            Ok(Saved::Findings(_)) => {
                reports.push(Err(anyhow!("{name} holds findings of `check`, not a report")))
            }
            Err(error) => reports.push(Err(error)),
        });
        ensure!(reports.len() <= MOST_AT_ONCE, "more than the limit of {MOST_AT_ONCE} reports");
    }
    reports.into_iter().collect()
}

/// Hands `visit` each thing in `file` with its name, one at a time, since a dump can be gigabytes.
/// The file is read once and from its start, so it may be a pipe.
pub(super) fn read_each(file: &Path, mut visit: impl FnMut(String, Result<Saved>)) {
    let name = file.display().to_string();
    if let Err(error) = try_each(file, &name, &mut visit) {
        visit(name.clone(), Err(error).context(format!("cannot read {name}")));
    }
}

fn try_each(
    file: &Path,
    name: &str,
    visit: &mut impl FnMut(String, Result<Saved>),
) -> io::Result<()> {
    let mut opened = BufReader::new(File::open(file)?);
    let mut input: Box<dyn BufRead> = match opened.fill_buf()?.starts_with(GZIP) {
        true => Box::new(BufReader::new(MultiGzDecoder::new(opened))),
        false => Box::new(opened),
    };
    let mut start = Vec::new();
    input.by_ref().take(MOST_BYTES).read_to_end(&mut start)?;
    if has_one_on_each_line(&start, name) {
        return for_each_line(start.as_slice().chain(input), |number, line| {
            let name = format!("{name}:{number}");
            visit(name.clone(), Saved::parse(line).context(name));
        });
    }
    if holds_findings(&start) {
        input.take(MOST_FINDINGS_BYTES + 1 - start.len() as u64).read_to_end(&mut start)?;
    }
    visit(name.to_owned(), Saved::parse(&start).context(name.to_owned()));
    Ok(())
}

/// A dump is known by its name too, in case its first line is damaged.
fn has_one_on_each_line(start: &[u8], name: &str) -> bool {
    let is_named_so =
        [".jsonl", ".jsonl.gz"].iter().any(|end| name.to_ascii_lowercase().ends_with(end));
    let mut lines = start.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let (Some(first), Some(_)) = (lines.next(), lines.next()) else { return false };
    is_named_so || serde_json::from_slice::<IgnoredAny>(first).is_ok()
}

/// No report has this key.
fn holds_findings(json: &[u8]) -> bool {
    String::from_utf8_lossy(json).contains("\"cpu_seconds\"")
}

impl Saved {
    fn parse(json: &[u8]) -> Result<Self> {
        match Report::from_json_or_dump_line(json) {
            Err(_) if holds_findings(json) => {
                ensure!(
                    json.len() as u64 <= MOST_FINDINGS_BYTES,
                    "findings may take at most {} MiB",
                    MOST_FINDINGS_BYTES >> 20
                );
                let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
                Ok(Self::Findings(
                    serde_json::from_slice(json)
                        .context("these findings of `check` are damaged")?,
                ))
            }
            report => Ok(Self::Report(Box::new(report?))),
        }
    }
}

/// Leaves out blank lines. Lines are numbered from 1.
fn for_each_line(mut lines: impl BufRead, mut visit: impl FnMut(usize, &[u8])) -> io::Result<()> {
    let mut line = Vec::new();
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
            visit(number, &line);
        }
    }
    Ok(())
}
