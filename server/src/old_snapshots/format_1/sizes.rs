//! The charts by size, and the duel between `rep movsb` and the vector loop.

use offsetbench_report::Rate;

use super::chart::{Line, size_chart};
use super::stored::{DuelRowV1, DuelV1, RatesV1, RatiosV1, SeriesV1};
use super::text::join;
use crate::old_snapshots::page::{Block, Cell, Chart, Page, Table};

/// A median ratio from here on counted as a win.
const WINS_FROM: f32 = 1.05;

pub(super) fn add_sizes(document: &mut Page, all_series: &[SeriesV1]) {
    let dueling: Vec<_> = all_series.iter().filter(|series| !series.duel.rows.is_empty()).collect();
    let charts = ladder_chart(all_series).into_iter().chain(duel_chart(&dueling));
    let mut blocks = vec![Block::Charts(charts.collect())];
    for series in &dueling {
        blocks.push(Block::Paragraph(format!("{}: {}", series.label, duel_words(&series.duel))));
        let header = ["length", "worst", "median", "best"];
        let table = Table::new(&header, series.duel.rows.iter().map(duel_row));
        blocks.push(Block::Folded { title: "rep movsb / vector loop, by size".into(), table });
    }
    if !dueling.is_empty() {
        let note = "Worst, median and best are over three distances: 0, a slow one (16 where there \
                    is no window) and an ordinary unaligned one. For several machines, each is the \
                    median machine's.";
        blocks.push(Block::Note(note.into()));
    }
    document.add("sizes", "Should glibc use rep movsb here?", blocks);
}

/// One cohort gets its rates. Several get ratios, since rates do not compare between machines.
fn ladder_chart(all_series: &[SeriesV1]) -> Option<Chart> {
    if let [only] = all_series {
        let line = |label: &str, rate_of: fn(&RatesV1) -> Option<Rate>| {
            ladder_line(label, only, |rates| rate_of(rates).map(Rate::gb_per_s))
        };
        let lines = vec![
            line("rep movsb, slow distance", |rates| rates.movsb_slow),
            line("vector, slow distance", |rates| rates.vector_slow),
            line("libc, slow distance", |rates| rates.libc_slow),
            line("rep movsb, ordinary", |rates| rates.movsb_ordinary),
            line("libc, ordinary", |rates| rates.libc_ordinary),
        ];
        let title = ("ladder", "Rates by size, with libc's thresholds");
        return size_chart(title, "GB/s", lines, &only.thresholds, None);
    }
    let share_kept = |rates: &RatesV1| Some(rates.libc_slow?.over(rates.libc_ordinary?));
    let lines = all_series.iter().map(|series| ladder_line(&series.label, series, share_kept));
    let largest = all_series.iter().max_by_key(|series| series.machines)?;
    let title = ("ladder", "memcpy by size, with the largest sample's libc thresholds");
    let unit = "rate at the slow distance / at an ordinary one";
    size_chart(title, unit, lines.collect(), &largest.thresholds, Some(1.0))
}

fn ladder_line(label: &str, series: &SeriesV1, value_of: impl Fn(&RatesV1) -> Option<f64>) -> Line {
    let rungs = series.ladder.iter();
    let points = rungs.filter_map(|rung| Some((rung.size.bytes() as f64, value_of(&rung.rates)?)));
    Line { label: label.into(), points: points.collect(), spread: Vec::new() }
}

fn duel_chart(dueling: &[&SeriesV1]) -> Option<Chart> {
    let line = |series: &&SeriesV1| {
        let rows = || series.duel.rows.iter();
        Line {
            label: series.label.clone(),
            points: rows().map(|row| (row.size.bytes() as f64, row.ratios.median.into())).collect(),
            spread: rows().map(|row| (row.ratios.worst.into(), row.ratios.best.into())).collect(),
        }
    };
    let title = ("movsb-or-vector", "rep movsb against the vector loop: median, worst to best");
    let lines = dueling.iter().map(line).collect();
    size_chart(title, "ratio; above 1, rep movsb wins", lines, &[], Some(1.0))
}

fn duel_row(row: &DuelRowV1) -> Vec<Cell> {
    let RatiosV1 { worst, median, best } = row.ratios;
    let ratios = [worst, median, best].map(|ratio| format!("{:.2}", f64::from(ratio)));
    [row.size.bytes().to_string()].into_iter().chain(ratios).map(Cell::Number).collect()
}

fn duel_words(duel: &DuelV1) -> String {
    let winning = duel.rows.split(|row| row.ratios.median < WINS_FROM);
    let wins = join(winning.filter_map(size_range));
    let worst = duel.rows.iter().map(|row| row.ratios.worst).fold(f32::MAX, f32::min);
    let best = duel.rows.iter().map(|row| row.ratios.median).fold(0.0, f32::max);

    let setting = if duel.in_glibc {
        "inside glibc, rep movsb"
    } else {
        "glibc could not be tuned; bare rep movsb"
    };
    let gain = if wins.is_empty() {
        "wins at no size in the median".to_owned()
    } else {
        format!("wins in the median at {wins}, by up to {best:.2}x")
    };
    let cost = if worst >= 1.0 {
        "it never loses".to_owned()
    } else {
        format!("at worst it is {:.1}x slower", 1.0 / worst)
    };
    let noun = if duel.rows.len() == 1 { "Size" } else { "Sizes" };
    let timed = size_range(&duel.rows).unwrap_or_default();
    format!("{setting} {gain}; {cost}. {noun} timed: {timed}.")
}

fn size_range(rows: &[DuelRowV1]) -> Option<String> {
    match rows {
        [] => None,
        [only] => Some(only.size.to_string()),
        [first, .., last] => Some(format!("{} to {}", first.size, last.size)),
    }
}
