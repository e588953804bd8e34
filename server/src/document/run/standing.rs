//! How a run compares with the other machines of its stepping.

use offsetbench_report::cpu::Platform;
use offsetbench_report::{Topic, Verdict};

use crate::cohort::{CohortCounts, RunOutcome};
use crate::document::words::times;

/// `own` is the run's `cpu` verdict. The table of its stepping follows this, with every caveat.
pub(super) fn standing(
    own: &Verdict,
    platform: Platform,
    stepping: &CohortCounts,
) -> Option<String> {
    let claim = stepping.on(platform)?.count(Topic::Cpu).claim.as_ref()?;
    let outcome = RunOutcome::of(own);
    // A lone machine would only agree with itself.
    if claim.counted.machines < 2 || !outcome.is_finding() {
        return None;
    }
    let alike = claim.share(&outcome);
    let mut text = format!(
        "On rep movsb, this run agrees with {} of the {} counted {platform} machines of its \
         stepping.",
        alike.map_or(0, |share| share.support.machines),
        claim.counted.machines
    );
    // One network is no median, and may well be this run's own.
    if let (Some(own), Some(theirs)) = (own.slowdown, alike.and_then(|share| share.figure))
        && theirs.networks > 1
    {
        let [median, low, high] = [theirs.median, theirs.low, theirs.high].map(times);
        text += &format!(
            " Its slowdown is {}; that of {} networks is {median} in the median, and {low} to \
             {high} from the 10th to the 90th percentile.",
            times(own),
            theirs.networks
        );
    }
    Some(text)
}
