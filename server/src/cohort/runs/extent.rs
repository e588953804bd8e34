//! Where a run was slow, as the text by which machines are grouped.

use offsetbench_report::Verdict;
use offsetbench_report::render::join;

use super::index::Index;
use super::labels::{Label, Labels};
use crate::cohort::votes::{Figure, Vote};

/// A forged sweep can have hundreds of windows. An extent names this many.
const MOST_RANGES: usize = 4;
/// Stands in a text for an end that fades. Each run finds such an end elsewhere, so it is a figure
/// to take the median of, and no reason to tell machines apart.
const FADING_END: &str = "~";
/// A fading end is given to the nearest multiple of this.
const FADING_STEP: f32 = 100.0;

/// Such as "1..31", "about 256..~" or "about 1..~ from 24 MiB".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::cohort) struct ExtentText(Label);

impl Vote for ExtentText {}

impl ExtentText {
    /// Also gives the end that fades, if there is one.
    pub(super) fn of(verdict: &Verdict, labels: &mut Labels) -> Option<(Self, Option<f32>)> {
        let windows = verdict.windows.iter().flatten();
        let windows = windows.map(|window| (window.first().index(), window.last().index()));
        let sizes = verdict.sizes.iter().flatten();
        let sizes = sizes.map(|range| (range.first().bytes(), range.last().bytes()));
        let ranges: Vec<_> = windows.chain(sizes).collect();
        let (text, fading_end) = match (ranges.as_slice(), verdict.approximate == Some(true)) {
            ([], _) => (String::new(), None),
            (&[(first, last)], true) => (format!("about {first}..{FADING_END}"), Some(last as f32)),
            (_, true) => (format!("about {}", listed(&ranges)), None),
            (_, false) => (listed(&ranges), None),
        };
        let from = verdict.from_size.map(|size| format!(" from {size}")).unwrap_or_default();
        let text = text + &from;
        (!text.is_empty()).then(|| (Self(labels.own(text.trim_start())), fading_end))
    }

    /// Also gives the slowdown of the worst.
    pub(super) fn of_shoulders(
        verdict: &Verdict,
        labels: &mut Labels,
    ) -> Option<(Self, Option<f32>)> {
        let shoulders = || verdict.shoulders.iter().flatten();
        let worst = shoulders().map(|shoulder| shoulder.slowdown as f32).reduce(f32::max)?;
        let windows = shoulders().map(|shoulder| shoulder.distances);
        let ranges = windows.map(|window| (window.first().index(), window.last().index()));
        Some((Self(labels.own(&listed(&Vec::from_iter(ranges)))), Some(worst)))
    }

    /// `fading_end` is over the machines that share this text.
    pub(in crate::cohort) fn written(self, index: &Index, fading_end: Option<Figure>) -> String {
        let end = match fading_end {
            Some(end) if end.is_wide() => format!("{} or up to {}", near(end.low), near(end.high)),
            Some(end) => near(end.median),
            None => String::new(),
        };
        index.text(self.0).replace(FADING_END, &end)
    }
}

fn listed(ranges: &[(usize, usize)]) -> String {
    let mut texts: Vec<_> = ranges.iter().map(|(first, last)| format!("{first}..{last}")).collect();
    if texts.len() > MOST_RANGES {
        texts.truncate(MOST_RANGES - 1);
        texts.push("more".into());
    }
    join(texts)
}

/// Distances are rounded. Sizes are rungs of the ladder, and a short window would lose its shape.
fn near(end: f32) -> String {
    let is_rounded = (FADING_STEP..4000.0).contains(&end);
    format!("{:.0}", if is_rounded { (end / FADING_STEP).round() * FADING_STEP } else { end })
}
