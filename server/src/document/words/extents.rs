//! Words for where a cohort's machines are slow.

use std::fmt;

use offsetbench_report::Topic;
use offsetbench_report::cpu::Signature;

use super::naming::stepping_links;
use super::span::{Span, plain};
use crate::cohort::{Count, Identity, RunOutcome, Support};

/// A cell lists this many differing windows or sizes, and as many shoulders.
const MOST_EXTENTS: usize = 8;

/// Such as "window 1..31 (3 machines on 3 networks) on Vermeer B0".
pub(crate) struct Extent {
    /// What its ranges are, such as "window" or "sizes".
    pub(crate) kind: &'static str,
    /// The ranges, and who has them unless all do.
    pub(crate) text: String,
    /// Empty where the cohort's name says enough.
    steppings: Vec<Signature>,
}

impl Extent {
    /// The kind that most extents of this verdict have.
    pub(crate) fn usual_kind(topic: Topic) -> &'static str {
        if topic == Topic::Libc { "sizes" } else { "window" }
    }

    pub(super) fn all_of(count: &Count, topic: Topic, cohort: &Identity) -> Vec<Self> {
        let Some(claim) = &count.claim else { return Vec::new() };
        let unless_all = |support: Support| {
            if support == claim.counted { String::new() } else { format!(" ({support})") }
        };
        let names_cpus = matches!(cohort, Identity::Build { .. })
            || (count.extents.len() > 1 && count.steppings.len() > 1);
        let has_affected = count.extents.iter().any(|own| own.outcome == RunOutcome::Affected);
        let mut all = Vec::new();
        for extent in count.extents.iter().take(MOST_EXTENTS) {
            let is_milder = extent.outcome == RunOutcome::Mild && has_affected;
            let mildly = if is_milder { ", mildly" } else { "" };
            all.push(Self {
                kind: if extent.ranges.is_empty() { "sizes" } else { Self::usual_kind(topic) },
                text: format!("{extent}{mildly}{}", unless_all(extent.support)),
                steppings: if names_cpus { extent.steppings.clone() } else { Vec::new() },
            });
        }
        for shoulder in count.shoulders.iter().take(MOST_EXTENTS) {
            let slowdown =
                shoulder.figure.map(|figure| format!(" at {figure}")).unwrap_or_default();
            let text = format!("{}{slowdown}{}", shoulder.value, unless_all(shoulder.support));
            all.push(Self { kind: "shoulder", text, steppings: Vec::new() });
        }
        let more = count.extents.len() + count.shoulders.len() - all.len();
        if more > 0 {
            all.push(Self {
                kind: "and",
                text: format!("{more} more, in the CSV"),
                steppings: Vec::new(),
            });
        }
        all
    }

    /// All that follows its kind.
    pub(crate) fn spans(&self) -> Vec<Span> {
        let on = if self.steppings.is_empty() { "" } else { " on " };
        [vec![Span::Text(format!("{}{on}", self.text))], stepping_links(&self.steppings)].concat()
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, plain(&self.spans()))
    }
}
