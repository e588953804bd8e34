//! Where a run was slow, as the text by which machines are grouped.

use offsetbench_report::Verdict;
use offsetbench_report::render::join;

use super::labels::{Label, Labels};
use crate::cohort::votes::{Figure, Vote};

/// A forged sweep can have hundreds of windows. An extent names this many.
const MOST_RANGES: usize = 4;
/// A fading end is given to the nearest multiple of this.
const FADING_STEP: f32 = 100.0;

/// Where a verdict is slow, in the form by which machines are grouped. Either text may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::cohort) struct ExtentText {
    /// Such as "1..31". An end that fades is left off, as in "about 256..". Each run finds such an
    /// end elsewhere, so it is a figure to take the median of, and no reason to tell machines apart.
    ranges: Label,
    /// The size from which large copies are slow, such as "24 MiB".
    from_size: Label,
}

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
            ([], _) if verdict.from_size.is_none() => return None,
            ([], _) => (String::new(), None),
            (&[(first, last)], true) => (format!("about {first}.."), Some(last as f32)),
            (_, true) => (format!("about {}", listed(&ranges)), None),
            (_, false) => (listed(&ranges), None),
        };
        let from_size = verdict.from_size.map(|size| size.to_string()).unwrap_or_default();
        Some((Self { ranges: labels.own(&text), from_size: labels.own(&from_size) }, fading_end))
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
        let ranges = labels.own(&listed(&Vec::from_iter(ranges)));
        Some((Self { ranges, from_size: labels.own("") }, Some(worst)))
    }

    /// `fading_end` is over the machines that share this text.
    pub(in crate::cohort) fn ranges(self, labels: &Labels, fading_end: Option<Figure>) -> String {
        let end = match fading_end {
            Some(end) if end.is_wide() => format!("{} or up to {}", near(end.low), near(end.high)),
            Some(end) => near(end.median),
            None => String::new(),
        };
        format!("{}{end}", labels.text(self.ranges))
    }

    pub(in crate::cohort) fn least_size(self, labels: &Labels) -> Option<String> {
        Some(labels.text(self.from_size).to_owned()).filter(|size| !size.is_empty())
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
