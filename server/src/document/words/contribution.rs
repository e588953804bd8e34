//! Tells a volunteer what their upload added.

use offsetbench_report::Topic;
use uuid::Uuid;

use super::statement::Statement;
use crate::cohort::Index;

/// Where its stepping stands with it. `None` for a run that does not count, and for one that the
/// index does not have yet.
pub(crate) fn what_it_added(index: &Index, run: Uuid) -> Option<String> {
    let run = index.find(run).filter(|run| run.counts)?;
    let stepping = index.stepping_counts(run.signature);
    let count = stepping.on(run.platform)?.count(Topic::Cpu);
    let verdict = Statement::of_count(count, Topic::Cpu, &stepping.identity).sentence();
    let runs: usize = stepping.platforms.iter().map(|counts| counts.runs).sum();
    let first = if runs == 1 { "This is the first run on this stepping. " } else { "" };
    Some(format!(
        "{first}For {}, {}, the site now says: {verdict}.",
        run.signature.title(),
        run.platform
    ))
}
