//! Figures and lists, as the report writes them.

use std::collections::BTreeSet;

use offsetbench_report::render::{join, wrap};
use offsetbench_report::{Distance, Size};

use super::command_line::{quoted, shell_line};
use offsetbench_check::{CheckSubject, Path, SlowSite, span};

/// As wide as the report's first sentence, which should not be broken.
const WIDTH: usize = 79;

#[derive(Clone, Copy)]
pub(crate) struct Verbosity {
    pub(crate) whole_stacks: bool,
    /// Whether `--verify` was given, and so need not be suggested.
    pub(crate) verifies: bool,
}

pub(super) fn paragraph(text: &str) -> String {
    wrap(text, WIDTH).into_iter().map(|line| line + "\n").collect()
}

/// A share in percent, without the sign.
pub(super) fn percent(share: f64) -> String {
    let percent = share * 100.0;
    if percent > 0.0 && percent < 9.95 { format!("{percent:.1}") } else { format!("{percent:.0}") }
}

pub(super) fn times(factor: f64) -> String {
    if factor < 1.95 { format!("{factor:.2}x") } else { format!("{factor:.1}x") }
}

pub(super) fn seconds(seconds: f64) -> String {
    match seconds {
        ..0.0995 => format!("{:.0} ms", seconds * 1000.0),
        ..9.95 => format!("{seconds:.1} s"),
        _ => format!("{seconds:.0} s"),
    }
}

pub(super) fn count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn path(path: Path) -> &'static str {
    match path {
        Path::RepMovs => "rep movs",
        Path::NonTemporal => "non-temporal",
        Path::Read => "read",
        Path::Write => "write",
    }
}

/// Such as "16", "8, 24" or, for more than that, "1..31" or "4064..15".
pub(super) fn distances<'a>(sites: impl Iterator<Item = &'a SlowSite>) -> String {
    let of_site = |site: &'a SlowSite| {
        site.distances.iter().flat_map(|run| run.distances()).chain([site.distance])
    };
    let mut seen = Vec::from_iter(sites.flat_map(of_site).collect::<BTreeSet<_>>());
    // Distances lie on a circle, so they start after the widest gap between two of them.
    let gap_before = |index: usize| {
        let before = seen[(index + seen.len() - 1) % seen.len()];
        (seen[index].index() + Distance::COUNT - before.index()) % Distance::COUNT
    };
    let start = (0..seen.len()).rev().max_by_key(|&index| gap_before(index));
    seen.rotate_left(start.unwrap_or(0));
    match seen[..] {
        [] => String::new(),
        [only] => only.to_string(),
        [first, second] => format!("{first}, {second}"),
        [first, .., last] => format!("{first}..{last}"),
    }
}

/// Such as "32K" or "4K..1.5M". It is empty unless the size of every site's copies is known.
pub(super) fn sizes<'a>(sites: impl Iterator<Item = &'a SlowSite>) -> String {
    let ranges: Option<Vec<_>> = sites.map(|site| site.sizes).collect();
    let Some(all) = ranges.and_then(|ranges| span(ranges.into_iter())) else {
        return String::new();
    };
    let [smallest, largest] = [all.first(), all.last()].map(rounded_size);
    if smallest == largest { smallest } else { format!("{smallest}..{largest}") }
}

fn rounded_size(Size(bytes): Size) -> String {
    let units = [(1 << 30, "G"), (1 << 20, "M"), (1 << 10, "K")];
    // 1023.9K reads better as 1M.
    let Some((unit, letter)) = units.into_iter().find(|&(unit, _)| bytes >= unit - unit / 100)
    else {
        return bytes.to_string();
    };
    let number = bytes as f64 / unit as f64;
    let digits = if number < 9.95 { format!("{number:.1}") } else { format!("{number:.0}") };
    format!("{}{letter}", digits.trim_end_matches(".0"))
}

/// As a refusal speaks of it.
pub(crate) fn name_of(subject: &CheckSubject) -> String {
    match subject {
        CheckSubject::Command(words) => words.iter().take(1).map(|name| quoted(name)).collect(),
        CheckSubject::Pids(pids) if pids.len() == 1 => format!("process {}", pids[0]),
        CheckSubject::Pids(pids) => format!("processes {}", join(pids)),
        CheckSubject::Host { .. } => "the whole host".into(),
    }
}

/// The same, but a command has its arguments.
pub(super) fn describe(subject: &CheckSubject) -> String {
    if let CheckSubject::Command(words) = subject { shell_line(words) } else { name_of(subject) }
}
