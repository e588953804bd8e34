//! A trial's result on one screen: the answer, the best and the worst case, and a grid of them all.

use std::collections::BTreeMap;

use offsetbench_report::Size;
use offsetbench_report::trial::{Cell, Change, Function, SAME_WITHIN, Trial, Use, speed_words};

use super::parts::{BOLD, GREEN, RED};
use crate::terminal::layout::hanging_within;
use crate::terminal::style::Style;

const SCREEN_WIDTH: usize = 79;
const SIZE_WIDTH: usize = 4;
const CELL_WIDTH: usize = 5;
/// Enough for the widest heading of a use.
const NARROWEST_GROUP: usize = 24;

pub(super) fn trial(trial: &Trial, style: Style) -> String {
    let summary = trial.summary();
    let cells = &summary.cells;
    let mut text = answer(&summary.old, &summary.new, cells, style);
    if let Some(ignored) = &summary.ignored_tunables {
        text += &paragraph(&format!("This glibc ignores {ignored} on this CPU."));
    }
    let extremes = extremes(cells);
    if !extremes.is_empty() {
        text += &format!("\n{extremes}");
    }
    if cells.iter().any(|cell| cell.change != Change::Same) {
        text += &format!("\n{}", grid(summary.function, cells, style));
    }
    text
}

fn paragraph(text: &str) -> String {
    hanging_within(SCREEN_WIDTH, "", 0, text)
}

fn margin() -> String {
    format!("{:.0}%", (SAME_WITHIN - 1.0) * 100.0)
}

fn answer(old: &str, new: &str, cells: &[Cell], style: Style) -> String {
    let (old, new) = if old == new { ("OLD", "NEW") } else { (old, new) };
    let count = |change| cells.iter().filter(|cell| cell.change == change).count();
    let [faster, slower, same, unclear] =
        [Change::Faster, Change::Slower, Change::Same, Change::Unclear].map(count);
    let (all, margin) = (cells.len(), margin());

    let first = match (faster, slower) {
        (0, 0) if unclear == 0 => format!("{new} is within {margin} of {old} in all {all} cases."),
        (0, 0) => {
            format!("Whether {new} differs from {old} is unclear in {unclear} of {all} cases.")
        }
        (_, 0) => format!("{new} is faster in {faster} of {all} cases."),
        (0, _) => format!("{new} is slower in {slower} of {all} cases."),
        _ => format!("{new} is faster in {faster} of {all} cases, and slower in {slower}."),
    };
    let mut rest = Vec::new();
    match (faster + slower, same) {
        (0, _) if same == 0 || unclear == 0 => {}
        (0, _) => rest.push(format!("In the other {same}, they are within {margin}.")),
        (_, 0) => rest.push(format!("It was timed against {old}.")),
        _ => rest.push(format!("It is within {margin} of {old} in {same}.")),
    }
    match (faster + slower, unclear) {
        (_, 0) => {}
        (0, _) => rest.push("Try more --seconds.".to_owned()),
        (_, 1) => rest.push("One is unclear; try more --seconds.".to_owned()),
        _ => rest.push(format!("{unclear} are unclear; try more --seconds.")),
    }
    let mut text = style.paint(BOLD, paragraph(&first).trim_end()) + "\n";
    if !rest.is_empty() {
        text += &paragraph(&rest.join(" "));
    }
    text
}

/// The largest gain and the largest loss that were shown. Where no loss was, the largest that
/// could hide in an unclear case stands in its place.
fn extremes(cells: &[Cell]) -> String {
    let among = |change| cells.iter().filter(move |cell| cell.change == change);
    let line = |label: &str, words: String, cell: &Cell| {
        format!("  {label:<7} {words:<29} {}\n", cell.case)
    };
    let mut text = String::new();
    if let Some(best) = among(Change::Faster).max_by(|a, b| a.ratio.total_cmp(&b.ratio)) {
        text += &line("best", best.words(), best);
    }
    let worst = among(Change::Slower).min_by(|a, b| a.ratio.total_cmp(&b.ratio));
    let doubtful = among(Change::Unclear).min_by(|a, b| a.low.total_cmp(&b.low));
    if let Some(worst) = worst {
        text += &line("worst", worst.words(), worst);
    } else if let Some(doubtful) = doubtful.filter(|cell| cell.low < SAME_WITHIN.recip()) {
        text += &line("worst", format!("unclear, up to {}", speed_words(doubtful.low)), doubtful);
    }
    text
}

/// A row for each size. The columns are the distances, once for each use.
fn grid(function: Function, cells: &[Cell], style: Style) -> String {
    let distances = function.distances();
    let group_width = (distances.len() * CELL_WIDTH).max(NARROWEST_GROUP);
    let width = group_width / distances.len();

    let mut text = format!(
        "New speed over old, by size and distance (= is within {}, ? is unclear):\n",
        margin()
    );
    let uses =
        Use::ALL.map(|usage| format!(" {:-^1$}", format!(" {} ", usage.words()), group_width - 1));
    text += &format!("{:SIZE_WIDTH$}{}\n", "", uses.concat());
    let heading: String = distances.iter().map(|distance| format!("{distance:>width$}")).collect();
    text += &format!("{:SIZE_WIDTH$}{}\n", "", heading.repeat(Use::ALL.len()));

    let mut rows = BTreeMap::<Size, BTreeMap<_, _>>::new();
    for cell in cells {
        rows.entry(cell.case.size).or_default().insert((cell.case.usage, cell.case.distance), cell);
    }
    for (size, row) in rows {
        text += &format!("{:>SIZE_WIDTH$}", size.short());
        for usage in Use::ALL {
            for &distance in distances {
                text += &mark(row.get(&(usage, distance)).copied(), width, style);
            }
        }
        text.push('\n');
    }
    text
}

fn mark(cell: Option<&Cell>, width: usize, style: Style) -> String {
    let Some(cell) = cell else { return " ".repeat(width) };
    let decimals = if cell.ratio < 9.995 { 2 } else { 0 };
    let ratio = format!("{:>width$.decimals$}", cell.ratio);
    match cell.change {
        Change::Faster => style.paint(GREEN, &ratio),
        Change::Slower => style.paint(RED, &ratio),
        Change::Same => format!("{:>width$}", "="),
        Change::Unclear => format!("{:>width$}", "?"),
    }
}

#[cfg(test)]
mod tests {
    use offsetbench_report::SizeRange;
    use offsetbench_report::trial::{Case, Matchup, Side, Timings};

    use super::*;

    /// Over all sizes. `ratios` gives the ratio of each round of a case.
    fn shown(ratios: impl Fn(Case) -> [f64; 2]) -> String {
        let timings = |case| {
            let rounds = ratios(case).map(|ratio| [(1e6 * ratio) as u64, 1_000_000]).repeat(10);
            Timings { case, calls: 1, rounds }
        };
        let cases = Function::Memcpy.cases(SizeRange::new(Size(0), Size::NEVER));
        let new = serde_json::json!({"kind": "file", "name": "my_loop.c", "sha256": "0123abcd"});
        let new = serde_json::from_value(new).unwrap();
        let matchup = Matchup { function: Function::Memcpy, old: Side::LIBC, new };
        let timings = cases.into_iter().map(timings).collect();
        let plain = Style { colour: false, unicode: false };
        trial(&Trial { matchup, ignored_tunables: None, timings }, plain)
    }

    #[test]
    fn a_trial_over_all_sizes_fills_at_most_28_rows_of_an_80_column_screen() {
        let text = shown(|case| match (case.distance.index(), case.usage) {
            (16, _) if case.size >= Size::mib(16) => [3.0, 3.2],
            (8, Use::Repeat) => [19.0, 19.5],
            (2064, Use::ThenRead) => [0.91, 0.93],
            (_, Use::Fresh) if case.size == Size::mib(64) => [0.9, 1.1],
            _ => [1.0, 1.0],
        });
        assert!(text.lines().count() <= 28 && text.lines().all(|line| line.len() < 80), "{text}");
        insta::assert_snapshot!(text);
    }

    #[test]
    fn an_unclear_trial_is_not_worded_as_no_change() {
        assert_eq!(shown(|_| [1.0, 1.0]), "my_loop.c is within 3% of libc in all 270 cases.\n");
        let text = shown(|case| if case.size == Size(64) { [0.9, 1.1] } else { [1.0, 1.0] });
        assert!(text.starts_with("Whether my_loop.c differs from libc is unclear in 15 of 270"));
        assert!(text.contains("worst   unclear, up to 1."), "{text}");
    }
}
