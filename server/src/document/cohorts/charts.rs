//! The charts of a page of cohorts, one for each verdict.

use offsetbench_report::Topic;
use offsetbench_report::render::{Cell, Table};

use super::legends::{annotated, label, line_name};
use crate::chart::{Chart, Curve, Line, SweepChart, size_chart};
use crate::cohort::{Band, Drawn, LadderCurve, Series, Survey};
use crate::derive::share_of_usual;
use crate::document::model::Block;
use crate::document::words::{allocator_marks, times};

const BANDS: &str = "Bands span the 10th to the 90th percentile of a sample with one machine from \
                     each network.";

pub(super) fn charts(survey: &Survey) -> [Block; 2] {
    let bands = survey.curves.sweeps.iter().map(|(topic, drawn)| band_chart(*topic, drawn, survey));
    let charts = bands.chain([ladder_chart(&survey.curves.ladders, survey)]);
    [Block::charts(charts), Block::Caption("Windows and shoulders are shaded.".into())]
}

/// The slowdown that each line has at the very distance where each allocator puts a large buffer.
pub(crate) fn offset_table(drawn: &Drawn<Band>, survey: &Survey) -> Table {
    let allocators = allocator_marks();
    let mut header = vec!["cohort".to_owned()];
    header.extend(allocators.iter().map(|(offset, name)| format!("{name}, {offset}")));
    header.push("machines sampled".into());
    let mut rows = Vec::new();
    for line in &drawn.series {
        let slowdown = |&(offset, _): &(i64, &str)| {
            Cell::number(Some(times(1.0 / share_of_usual(line.figures.median[offset as usize]))))
        };
        let mut row = vec![Cell::text(label(&line.origin, survey))];
        row.extend(allocators.iter().map(slowdown));
        row.push(Cell::number(Some(line.origin.sampled)));
        rows.push(row);
    }
    Table::new(&header, rows)
}

fn band_chart(topic: Topic, drawn: &Drawn<Band>, survey: &Survey) -> Option<Chart> {
    let percents: [f64; 256] = std::array::from_fn(|level| 100.0 * share_of_usual(level as u8));
    let percent = |level: &u8| percents[usize::from(*level)];
    let (mut curves, mut windows, mut shoulders) = (Vec::new(), Vec::new(), Vec::new());
    for Series { origin, figures: band } in &drawn.series {
        curves.push(Curve {
            label: line_name(origin, survey),
            values: band.median.iter().map(percent).collect(),
            spread: band.low.iter().map(percent).zip(band.high.iter().map(percent)).collect(),
        });
        windows.extend(&band.windows);
        shoulders.extend(&band.shoulders);
    }
    for ranges in [&mut windows, &mut shoulders] {
        ranges.sort_unstable();
        ranges.dedup();
    }
    let (name, title, marks) = match topic {
        Topic::Cpu => ("sweep", "rep movsb, 4096-byte copies", Vec::new()),
        // Here the distance is a buffer's offset in its page, which an allocator chooses.
        Topic::Kernel => ("read", "read() from the page cache", allocator_marks()),
        Topic::LargeCopy => ("large-copy", "libc's non-temporal loop", Vec::new()),
        Topic::Libc => return None,
    };
    let unit = "% of each machine's median rate";
    let chart = SweepChart { name, title, unit, curves, windows, shoulders, marks: &marks };
    let mut chart = chart.draw()?;
    if drawn.series.iter().any(|line| line.origin.sampled > 1) {
        chart.notes.push(BANDS.into());
    }
    Some(annotated(chart, drawn, survey))
}

/// It has ratios, since rates do not compare between machines.
fn ladder_chart(drawn: &Drawn<LadderCurve>, survey: &Survey) -> Option<Chart> {
    let line = |Series { origin, figures }: &Series<LadderCurve>| Line {
        label: line_name(origin, survey),
        points: figures.rungs.iter().map(|&(size, share)| (size.bytes() as f64, share)).collect(),
        spread: Vec::new(),
    };
    // One build's thresholds would be wrong for the lines of another.
    let thresholds = &drawn.series.first()?.figures.thresholds;
    let are_shared = drawn.series.iter().all(|line| line.figures.thresholds == *thresholds);
    let marks = if are_shared { &thresholds[..] } else { &[] };
    let unit = "rate at the slow distance / at an ordinary one";
    let lines = drawn.series.iter().map(line).collect();
    let chart = size_chart(("ladder", "memcpy by size"), unit, lines, marks, Some(1.0))?;
    Some(annotated(chart, drawn, survey))
}
