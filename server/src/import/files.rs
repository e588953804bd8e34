//! Reads the reports in a file one at a time, since a dump can be gigabytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::iter;
use std::path::Path;

use flate2::read::MultiGzDecoder;
use offsetbench_report::limits::DUMP_LINE_BYTES;

/// One byte past the limit, so that a longer report is refused rather than cut.
const MOST_BYTES: u64 = DUMP_LINE_BYTES as u64 + 1;

/// A report's JSON, and the line of a dump that it is on.
pub(crate) type FoundReport = (Option<usize>, Vec<u8>);

/// `-` is a dump on standard input. The first error ends the file.
pub(crate) fn reports_in(
    file: &Path,
) -> io::Result<Box<dyn Iterator<Item = io::Result<FoundReport>>>> {
    if file == "-" {
        return Ok(Box::new(lines(io::stdin().lock())));
    }
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let opened = File::open(file)?;
    let is_packed = name.ends_with(".gz");
    let input: Box<dyn Read> =
        if is_packed { Box::new(MultiGzDecoder::new(opened)) } else { Box::new(opened) };
    if name.contains(".jsonl") || is_packed && !name.ends_with(".json.gz") {
        return Ok(Box::new(lines(BufReader::new(input))));
    }
    let mut json = Vec::new();
    input.take(MOST_BYTES).read_to_end(&mut json)?;
    Ok(Box::new(iter::once(Ok((None, json)))))
}

/// Without the blank ones.
fn lines(mut input: impl BufRead) -> impl Iterator<Item = io::Result<FoundReport>> {
    let numbered = (1..).map_while(move |number| {
        let line = next_line(&mut input).transpose()?;
        Some(line.map(|line| (Some(number), line)))
    });
    numbered.filter(|line| !line.as_ref().is_ok_and(|(_, json)| json.trim_ascii().is_empty()))
}

fn next_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let length = input.take(MOST_BYTES).read_until(b'\n', &mut line)?;
    if length as u64 == MOST_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok((length > 0).then_some(line))
}
