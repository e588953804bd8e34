//! The charts by distance, and the suites without a verdict.

use super::chart::{Bar, Curve, SweepChart, bar_chart, figure};
use super::stored::{BandV1, ExtraV1, SeriesV1};
use super::text::join;
use crate::old_snapshots::page::{Block, Cell, Chart, Page, Table, counted};

const MOST_SERIES: usize = 6;
const MOST_SUITES: usize = 8;

pub(super) fn add_windows(document: &mut Page, all_series: &[SeriesV1]) {
    let samples = all_series
        .iter()
        .map(|series| format!("{} ({})", counted(series.machines, "machine"), series.label));
    let mut note = format!(
        "Lines are medians, and bands span the 10th to the 90th percentile, of a sample with one \
         machine for each network: {}. Windows are shaded.",
        join(samples)
    );
    if all_series.len() == MOST_SERIES {
        note += " Smaller cohorts, if any, are not drawn.";
    }
    let copies = "rep movsb, 4096-byte copies";
    let reads = "read() from the page cache";
    let charts = [
        band_chart("sweep", copies, all_series, |series| &series.cpu, &[]),
        band_chart(
            "read",
            reads,
            all_series,
            |series| &series.kernel,
            &[(16, "malloc"), (48, "CPython")],
        ),
    ];
    let charts = Block::Charts(charts.into_iter().flatten().collect());
    document.add("window", "The window", [charts, Block::Note(note)]);
}

fn band_chart(
    name: &str,
    title: &str,
    all_series: &[SeriesV1],
    band_of: fn(&SeriesV1) -> &Option<BandV1>,
    marks: &[(i64, &str)],
) -> Option<Chart> {
    let (mut curves, mut windows) = (Vec::new(), Vec::new());
    for series in all_series {
        let Some(band) = band_of(series) else { continue };
        curves.push(Curve {
            label: series.label.clone(),
            values: band.median.iter().map(percent).collect(),
            spread: band.low.iter().map(percent).zip(band.high.iter().map(percent)).collect(),
        });
        windows.extend(&band.windows);
    }
    windows.sort_unstable();
    windows.dedup();
    let unit = "% of each machine's median rate";
    SweepChart { name, title, unit, curves, windows, marks }.draw()
}

/// Level 200 is a sweep's median, and 24 levels double the rate.
fn percent(level: &u8) -> f64 {
    100.0 * ((f64::from(*level) - 200.0) / 24.0).exp2()
}

pub(super) fn add_extras(document: &mut Page, all_series: &[SeriesV1]) {
    let having: Vec<_> = all_series.iter().filter(|series| !series.extras.is_empty()).collect();
    let names: Vec<_> = having.iter().map(|series| series.label.as_str()).collect();
    let extras = || having.iter().flat_map(|series| &series.extras);
    for first in first_of_each(extras(), |extra| &extra.suite).into_iter().take(MOST_SUITES) {
        let of_suite = extras().filter(|extra| extra.suite == first.suite);
        let (mut bars, mut rows) = (Vec::new(), Vec::new());
        for extra in first_of_each(of_suite, |extra| &extra.label) {
            let values: Vec<_> = having.iter().map(|series| value_in(series, extra)).collect();
            let mut row = vec![Cell::text(&extra.label)];
            row.extend(values.iter().map(|value| Cell::number(value.map(figure))));
            rows.push(row);
            bars.push(Bar { label: extra.label.clone(), values });
        }
        let mut header = vec![first.unit.as_str()];
        header.extend(&names);
        let (suite, slug) = (&first.suite, suite_slug(&first.suite));
        let chart = bar_chart(&slug, &format!("{suite}: medians"), &first.unit, &names, &bars);
        let blocks = [Block::Charts(vec![chart]), Block::Table(Table::new(&header, rows))];
        document.add(&slug, &format!("Also measured: {suite}"), blocks);
    }
}

fn suite_slug(suite: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    let name =
        if suite.bytes().all(is_plain) { suite } else { &format!("_{}", hex::encode(suite)) };
    format!("suite-{name}")
}

fn value_in(series: &SeriesV1, wanted: &ExtraV1) -> Option<f64> {
    let is_wanted = |extra: &&ExtraV1| extra.suite == wanted.suite && extra.label == wanted.label;
    series.extras.iter().find(is_wanted).map(|extra| extra.value)
}

fn first_of_each<'a>(
    extras: impl Iterator<Item = &'a ExtraV1>,
    key: fn(&ExtraV1) -> &String,
) -> Vec<&'a ExtraV1> {
    let mut seen = std::collections::HashSet::new();
    extras.filter(|extra| seen.insert(key(extra))).collect()
}
