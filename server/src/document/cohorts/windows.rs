//! A cohort's charts by distance.

use offsetbench_report::Topic;
use offsetbench_report::render::{Cell, Table};

use super::legends::Lines;
use crate::chart::{Chart, Curve, SweepChart};
use crate::cohort::{Band, Drawn, Survey};
use crate::derive::share_of_usual;
use crate::document::model::{Block, Document};
use crate::document::words::{allocator_marks, times};

const BANDS: &str = "Bands span the 10th to the 90th percentile of a sample with one machine from \
                     each network.";

impl Document {
    pub(super) fn add_windows(&mut self, survey: &Survey) {
        let (mut charts, mut tables) = (Vec::new(), Vec::new());
        for (topic, drawn) in &survey.curves.sweeps {
            let lines = Lines::of(drawn, survey);
            charts.push(band_chart(*topic, &lines).map(|chart| lines.annotate(chart, *topic)));
            if *topic == Topic::Kernel {
                let title = format!("Slowdown of {} at the offsets of allocators", topic.subject());
                tables.push(Block::Folded(title, offset_table(drawn, survey)));
            }
        }
        let caption = Block::Caption("Windows and shoulders are shaded.".into());
        self.add(
            "window",
            "The window",
            [Block::charts(charts), caption].into_iter().chain(tables),
        );
    }
}

/// The slowdown that each line has at the very distance where each allocator puts a large buffer.
pub(crate) fn offset_table(drawn: &Drawn<Band>, survey: &Survey) -> Table {
    let allocators = allocator_marks();
    let mut header = vec!["cohort".to_owned()];
    header.extend(allocators.iter().map(|(offset, name)| format!("{name}, {offset}")));
    header.push("machines sampled".into());
    let mut rows = Vec::new();
    for line in Lines::of(drawn, survey).drawn {
        let slowdown = |&(offset, _): &(i64, &str)| {
            Cell::number(Some(times(1.0 / share_of_usual(line.figures.median[offset as usize]))))
        };
        let mut row = vec![Cell::text(&line.label)];
        row.extend(allocators.iter().map(slowdown));
        row.push(Cell::number(Some(line.origin.sampled)));
        rows.push(row);
    }
    Table::new(&header, rows)
}

fn band_chart(topic: Topic, lines: &Lines<'_, Band>) -> Option<Chart> {
    let percents: [f64; 256] = std::array::from_fn(|level| 100.0 * share_of_usual(level as u8));
    let percent = |level: &u8| percents[usize::from(*level)];
    let (mut curves, mut windows, mut shoulders) = (Vec::new(), Vec::new(), Vec::new());
    for line in &lines.drawn {
        let band = line.figures;
        curves.push(Curve {
            label: line.name(),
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
    let notes = Vec::from_iter(lines.has_medians().then(|| BANDS.to_owned()));
    Some(Chart { notes, ..chart.draw()? })
}
