//! What the site knows about a run, beyond its report.

use offsetbench_report::Summary;

use crate::cohort::CohortCounts;

pub(crate) struct RunContext<'a> {
    /// Why the site does not count the run.
    pub(crate) exclusion: Option<&'a str>,
    /// Where an imported run came from.
    pub(crate) source: Option<&'a str>,
    /// The counts of the run's stepping.
    pub(crate) stepping: &'a CohortCounts,
    /// The nearest runs of the same machine, oldest first. Only those may be here whose owner was
    /// told that they would be linked.
    pub(crate) earlier: Vec<OtherRun>,
    pub(crate) later: Vec<OtherRun>,
}

pub(crate) struct OtherRun {
    pub(crate) measured_on: String,
    pub(crate) summary: Summary,
}
