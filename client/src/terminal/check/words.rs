//! Figures and lists, as the report writes them.

use offsetbench_report::render::{join, wrap};
use offsetbench_report::{Distance, printable};

use super::command_line::{line, quoted};
use offsetbench_check::{CheckSubject, Path, SlowSite, Spread};

/// As wide as the report's first sentence, which should not be broken.
const WIDTH: usize = 79;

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

/// Such as "about 3.7x faster (3.1x to 4.4x)".
pub(super) fn about(speedup: Spread) -> String {
    let [low, likely, high] = [speedup.low, speedup.likely, speedup.high].map(times);
    let range = if low == high { String::new() } else { format!(" ({low} to {high})") };
    format!("about {likely} faster{range}")
}

pub(super) fn path(path: Path) -> &'static str {
    match path {
        Path::RepMovs => "rep movs",
        Path::NonTemporal => "non-temporal",
        Path::Read => "read",
        Path::Write => "write",
    }
}

/// Such as "16", "8, 24" or, for more than that, "1..31".
pub(super) fn distances<'a>(sites: impl Iterator<Item = &'a SlowSite>) -> String {
    let mut is_seen = [false; Distance::COUNT];
    for site in sites {
        for distance in site.distances.iter().flat_map(|run| run.distances()).chain([site.distance])
        {
            is_seen[distance.index()] = true;
        }
    }
    let seen: Vec<_> = Distance::all().filter(|distance| is_seen[distance.index()]).collect();
    match seen[..] {
        [] => String::new(),
        [only] => only.to_string(),
        [first, second] => format!("{first}, {second}"),
        [first, .., last] => format!("{first}..{last}"),
    }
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
    if let CheckSubject::Command(words) = subject { line(words) } else { name_of(subject) }
}

/// Aligns rows of equal length. The cells may hold anything that a program calls itself.
pub(super) fn columns(rows: &[Vec<String>], to_the_right: &[usize], indent: &str) -> String {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let cell = |(column, text): (usize, &String)| {
        let (text, width) = (printable(text), widths[column]);
        if to_the_right.contains(&column) {
            format!("{text:>width$}")
        } else {
            format!("{text:<width$}")
        }
    };
    let row = |row: &Vec<String>| row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ");
    rows.iter().map(|cells| format!("{indent}{}\n", row(cells).trim_end())).collect()
}
