//! The one table and bar chart that show any suite without a verdict.

use offsetbench_report::render::{Cell, Table};

use super::legends::{Labelled, Lines};
use crate::chart::{Bar, Chart, bar_chart, figure};
use crate::cohort::{Drawn, SuiteFigure, Survey};
use crate::document::model::{Block, Document};

impl Document {
    /// For one run, whose bars are the medians of its samples.
    pub(in crate::document) fn add_suite(
        &mut self,
        suite: &str,
        unit: &str,
        series: &[&str],
        bars: &[Bar],
        table: Table,
    ) {
        let slug = suite_slug(suite);
        let title = format!("{suite}: medians");
        let series = series.iter().map(|&name| name.into()).collect();
        let chart = (!bars.is_empty()).then(|| bar_chart(&slug, &title, unit, series, bars));
        let blocks = [Block::charts([chart]), Block::Table(table)];
        self.add(&slug, &format!("Also measured: {suite}"), blocks);
    }

    pub(super) fn add_cohort_suite(
        &mut self,
        suite: &str,
        drawn: &Drawn<Vec<SuiteFigure>>,
        survey: &Survey,
    ) {
        let lines = Lines::of(drawn, survey);
        let mut figures: Vec<&SuiteFigure> = Vec::new();
        for extra in lines.drawn.iter().flat_map(|line| line.figures) {
            if figures.iter().all(|seen| seen.label != extra.label) {
                figures.push(extra);
            }
        }
        let Some(unit) = figures.first().map(|extra| extra.unit.as_str()) else { return };

        let (mut bars, mut rows) = (Vec::new(), Vec::new());
        for SuiteFigure { label, .. } in &figures {
            let values = lines.drawn.iter().map(|line| Some(find(line, label)?.value));
            bars.push(Bar { label: label.clone(), values: values.collect() });
            let cells = lines.drawn.iter().map(|line| cell(line, label));
            rows.push([Cell::text(label)].into_iter().chain(cells).collect());
        }
        let names: Vec<_> = lines.drawn.iter().map(|line| line.label.as_str()).collect();
        let slug = suite_slug(suite);
        let chart =
            bar_chart(&slug, suite, unit, lines.drawn.iter().map(Labelled::name).collect(), &bars);
        let mut blocks = vec![
            Block::Charts(vec![Chart { notes: lines.samples(), ..chart }]),
            Block::Table(Table::new(&[&[unit], &names[..]].concat(), rows)),
        ];
        blocks.push(Block::Note(lines.samples().join(" ")));
        self.add(&slug, &format!("Also measured: {suite}"), blocks);
    }
}

fn find<'a>(line: &Labelled<'a, Vec<SuiteFigure>>, label: &str) -> Option<&'a SuiteFigure> {
    line.figures.iter().find(|extra| extra.label == label)
}

/// A figure that rests on fewer than all of its line's machines says on how many.
fn cell(line: &Labelled<'_, Vec<SuiteFigure>>, label: &str) -> Cell {
    Cell::number(find(line, label).map(|extra| {
        if extra.machines == line.origin.sampled {
            figure(extra.value)
        } else {
            format!(
                "{} ({} of {} machines)",
                figure(extra.value),
                extra.machines,
                line.origin.sampled
            )
        }
    }))
}

/// An anchor and a chart's name for a suite, whose own name may be anything.
pub(crate) fn suite_slug(suite: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    if suite.bytes().all(is_plain) {
        format!("suite-{suite}")
    } else {
        format!("suite-_{}", hex::encode(suite))
    }
}
