//! One run's advice on glibc's thresholds.

use super::advice::Advice;
use super::shell::export_line;
use super::table::{Cell, Table};
use super::words::join;
use crate::analysis::Analysis;
use crate::thresholds::{Threshold, ThresholdKind, ThresholdReason, Thresholds};
use crate::units::{Size, SizeRange};

/// Has no rows for a run that measured no crossover.
pub fn threshold_table(thresholds: &Thresholds) -> Table {
    let or_dash = |text: Option<String>| Cell::text(text.unwrap_or_else(|| "-".into()));
    let times = |ratio: Option<f64>| Cell::number(ratio.map(|ratio| format!("{ratio:.2}")));
    let row = |(kind, threshold): (ThresholdKind, &Threshold)| {
        let advice = match threshold.suggested {
            Some(size) => format!("{} to {}", threshold.advice.key(), size.short()),
            None => threshold.advice.key().to_owned(),
        };
        vec![
            Cell::text(kind.key()),
            or_dash(threshold.current.map(Size::short)),
            or_dash(threshold.measured.map(SizeRange::short)),
            Cell::text(advice),
            times(threshold.window_gain.or(threshold.gain)),
            times(threshold.loss),
        ]
    };
    let rows = thresholds.iter().filter(|_| thresholds.is_measured()).map(row);
    Table::new(&["threshold", "now", "crossover", "advice", "gain", "loss"], rows)
}

/// Sentences to go under [`threshold_table`]: why each advice, and how to read the figures.
pub fn threshold_notes(thresholds: &Thresholds) -> Vec<String> {
    if !thresholds.is_measured() {
        return Vec::new();
    }
    let mut reasons: Vec<ThresholdReason> = Vec::new();
    for (_, threshold) in thresholds.iter() {
        if !reasons.contains(&threshold.reason) {
            reasons.push(threshold.reason);
        }
    }
    let mut notes = Vec::new();
    for reason in reasons {
        let alike = thresholds.iter().filter(|(_, threshold)| threshold.reason == reason);
        let names = join(alike.map(|(kind, _)| kind.key()));
        notes.push(format!("{names}: {}.", reason.explanation()));
    }
    let needs_a_patch = |(kind, threshold): &(ThresholdKind, &Threshold)| {
        kind.tunable().is_none() && threshold.suggested.is_some()
    };
    for (kind, _) in thresholds.iter().filter(needs_a_patch) {
        notes.push(format!("{} has no tunable, so moving it takes a patch to glibc.", kind.key()));
    }
    let with_all_cores: Vec<_> = (thresholds.iter())
        .filter_map(|(kind, threshold)| {
            Some(format!("{} for {}", threshold.all_cores?.short(), kind.key()))
        })
        .collect();
    if !with_all_cores.is_empty() {
        notes.push(format!("With every core copying, the crossover is {}.", join(with_all_cores)));
    }
    if thresholds.iter().any(|(_, threshold)| threshold.gain.is_some()) {
        notes.push(
            "Gain is the typical speed-up from following the advice or that inside the window \
             which it avoids. Loss is the worst slowdown."
                .into(),
        );
    }
    notes
}

/// The one line for all of a run's advice, to end [`threshold_table`] with.
pub fn tuning_advice(analysis: &Analysis<'_>) -> Option<Advice> {
    let tuning = analysis.tuning.as_ref()?;
    let scope = if analysis.cure.is_some() { "the cure and this advice" } else { "this advice" };
    let loss = if tuning.loss > 1.0 {
        let (function, size) = (&tuning.loss_function, tuning.loss_size);
        format!("its largest loss {:.2}x ({function} of {size})", tuning.loss)
    } else {
        "nothing that was timed got slower".to_owned()
    };
    let text = format!(
        "This line applies {scope}, and was tried on this machine. Its largest gain was {:.1}x \
         ({} of {}), and {loss}:",
        tuning.gain, tuning.gain_function, tuning.gain_size
    );
    Some(Advice { command: Some(export_line(&tuning.glibc_tunables)), ..text.into() })
}
