//! What a run says about glibc's other choices: its non-temporal loop and its five thresholds.

use offsetbench_report::analysis::{Analysis, CrossoverStep, Outcome, WINNING_MARGIN};
use offsetbench_report::render::{Cell, Table};
use offsetbench_report::{ThresholdKind, render};

use super::charts::rate_curve;
use super::tables::folded;
use crate::chart::{Chart, Line, SweepChart, size_chart};
use crate::document::model::Block;

/// One curve of a challenger against the vector loop.
struct Crossover {
    /// The name of its chart's file.
    name: &'static str,
    title: &'static str,
    /// The threshold from which glibc uses the challenger, and the one at which it stops.
    start: ThresholdKind,
    stop: Option<ThresholdKind>,
}

const CROSSOVERS: [Crossover; 4] = [
    Crossover {
        name: "crossover-rep-movsb",
        title: "Copying: rep movsb against the vector loop",
        start: ThresholdKind::RepMovsb,
        stop: Some(ThresholdKind::RepMovsbStop),
    },
    Crossover {
        name: "crossover-non-temporal",
        title: "Copying: non-temporal stores against the vector loop",
        start: ThresholdKind::NonTemporal,
        stop: None,
    },
    Crossover {
        name: "crossover-rep-stosb",
        title: "Filling: rep stosb against the vector loop",
        start: ThresholdKind::RepStosb,
        stop: None,
    },
    Crossover {
        name: "crossover-memset-non-temporal",
        title: "Filling: non-temporal stores against the vector loop",
        start: ThresholdKind::MemsetNonTemporal,
        stop: None,
    },
];

pub(super) fn large_copies(analysis: &Analysis<'_>) -> Vec<Block> {
    let large_copy = &analysis.large_copy;
    let mut blocks = vec![Block::charts([large_copy_chart(analysis)])];
    if let Some(confirmation) = &large_copy.confirmation {
        blocks.push(Block::Paragraph(render::confirmation_sentence(confirmation)));
    }
    let title = "GB/s of our own non-temporal loops, by the pages that they interleave";
    blocks.extend(folded(title, render::loop_table(&large_copy.loops)));
    blocks
}

fn large_copy_chart(analysis: &Analysis<'_>) -> Option<Chart> {
    let sweep = analysis.large_copy.sweep.as_ref()?;
    let mut curves = vec![rate_curve("libc", sweep.rates)];
    curves.extend(sweep.control.map(|rates| rate_curve("one page at a time", rates)));
    SweepChart {
        name: "large-copy",
        title: "libc's non-temporal loop, forced at a small size",
        unit: "GB/s",
        curves,
        windows: analysis.verdicts.large_copy.windows().to_vec(),
        shoulders: Vec::new(),
        marks: &[],
    }
    .draw()
}

pub(super) fn thresholds(analysis: &Analysis<'_>) -> Vec<Block> {
    if !analysis.thresholds.is_measured() {
        return Vec::new();
    }
    let mut blocks = vec![Block::Table(render::threshold_table(&analysis.thresholds))];
    blocks.extend(render::threshold_notes(&analysis.thresholds).into_iter().map(Block::Note));
    if let Some(advice) = render::tuning_advice(analysis) {
        blocks.push(Block::Paragraph(advice.text));
        blocks.extend(advice.command.map(Block::Command));
    }
    blocks.push(Block::charts(CROSSOVERS.iter().map(|crossover| crossover.chart(analysis))));
    blocks.push(Block::Note(format!(
        "Each ratio is taken outside the windows, at the worst alignment. A size is a win only \
         beyond {WINNING_MARGIN}x, both when the call is repeated and when its result is read."
    )));
    for crossover in &CROSSOVERS {
        let table = crossover_table(analysis.crossovers.curve(crossover.start));
        blocks.extend(folded(crossover.title, table));
    }
    blocks
}

impl Crossover {
    fn chart(&self, analysis: &Analysis<'_>) -> Option<Chart> {
        let one_core = analysis.crossovers.curve(self.start);
        let all_cores = analysis.crossovers.all_cores_curve(self.start);
        let lines = vec![
            ratio_line("repeated", one_core, |step| step.repeated),
            ratio_line("then read", one_core, |step| step.then_read),
            ratio_line("all cores, repeated", all_cores, |step| step.repeated),
            ratio_line("all cores, then read", all_cores, |step| step.then_read),
        ];
        let mark = |label: &str, kind: Option<ThresholdKind>| {
            Some((label.to_owned(), analysis.thresholds.get(kind?).current?))
        };
        let marks = [mark("glibc starts", Some(self.start)), mark("glibc stops", self.stop)];
        let marks: Vec<_> = marks.into_iter().flatten().collect();
        size_chart((self.name, self.title), "ratio; below 1, vector wins", lines, &marks, Some(1.0))
    }
}

fn ratio_line(label: &str, curve: &[CrossoverStep], ratio: fn(&CrossoverStep) -> f64) -> Line {
    let points = curve.iter().map(|step| (step.size.bytes() as f64, ratio(step))).collect();
    Line { label: label.into(), points, spread: Vec::new() }
}

/// A challenger's speed over the vector loop's, by size.
fn crossover_table(curve: &[CrossoverStep]) -> Table {
    let cells = |step: &CrossoverStep| {
        let outcome = match step.outcome {
            Outcome::Wins => "wins",
            Outcome::Tie => "tie",
            Outcome::Noisy => "noisy",
            Outcome::Loses => "loses",
        };
        vec![
            Cell::number(Some(step.size.0)),
            Cell::ratio(step.repeated),
            Cell::ratio(step.then_read),
            Cell::text(outcome),
        ]
    };
    Table::new(&["length", "repeated", "then read", "outcome"], curve.iter().map(cells))
}
