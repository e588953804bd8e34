//! Makes a survey in two steps: the counts from the index, then the curves from stored digests.

use std::collections::HashMap;
use std::slice;
use std::sync::Arc;

use offsetbench_report::Topic;
use uuid::Uuid;

use super::selection::{Part, Runs};
use super::subject::Subject;
use crate::cohort::case::LargeCopyCase;
use crate::cohort::counts::{CohortCounts, PlatformCounts, Prominence};
use crate::cohort::curves::{Curves, SAMPLED_MACHINES, SampledCohort, Samples};
use crate::cohort::runs::{Index, Run, SAMPLED_NETWORKS};
use crate::cohort::thresholds::{PooledCpu, SteppingSample};
use crate::cohort::trials::TrialResults;
use crate::derive::Digest;

/// All the figures of one page of cohorts.
pub(crate) struct Survey {
    pub(crate) subject: Subject,
    /// The family or stepping that the parts divide.
    pub(crate) whole: Option<CohortCounts>,
    /// All of them, however prominent.
    pub(crate) parts: Vec<CohortCounts>,
    pub(crate) curves: Curves,
    pub(crate) thresholds: Vec<PooledCpu>,
    pub(crate) case: Option<Box<LargeCopyCase>>,
    /// `None` also for a trial that the site does not know.
    pub(crate) trial: Option<Box<TrialResults>>,
}

/// A survey that still lacks its curves and thresholds, and the runs to draw those from.
pub(crate) struct Plan {
    pub(crate) survey: Survey,
    samples: Samples,
    timed: Vec<SteppingSample>,
}

impl Survey {
    /// The whole, then its parts.
    pub(crate) fn cohorts(&self) -> impl Iterator<Item = &CohortCounts> {
        self.whole.iter().chain(&self.parts)
    }
}

impl Subject {
    pub(crate) fn plan(&self, index: &Index) -> Plan {
        self.plan_with_strips(index, Topic::Cpu)
    }

    /// The overview draws the sweeps of one verdict, and it need not be that on `rep movsb`.
    pub(crate) fn plan_with_strips(&self, index: &Index, topic: Topic) -> Plan {
        let parts = self.parts(index);
        let counts = self.count(index, &parts);
        let samples = match self {
            Self::Overview => Samples::of_strips(index, &sources(index, &parts, &counts), topic),
            Self::Family { .. } | Self::Cpu { .. } | Self::Compare(_) => {
                let are_chosen = matches!(self, Self::Compare(_));
                Samples::of(index, &sources(index, &parts, &counts), are_chosen)
            }
            _ => Samples::default(),
        };
        let survey = Survey {
            subject: self.clone(),
            whole: self.whole(index).map(|whole| whole.count(index)),
            parts: counts,
            curves: Curves::default(),
            thresholds: Vec::new(),
            trial: match self {
                Self::Trial(id) => TrialResults::find(index, *id).map(Box::new),
                _ => None,
            },
            case: match self {
                Self::Case { family } => Some(Box::new(LargeCopyCase::of(index, family))),
                _ => None,
            },
        };
        let steppings = self.timed_steppings(index).into_iter();
        let timed = steppings.flat_map(|signature| SteppingSample::of(index, signature)).collect();
        Plan { survey, samples, timed }
    }

    fn count(&self, index: &Index, parts: &[Part<'_>]) -> Vec<CohortCounts> {
        let mut counts: Vec<_> = parts.iter().map(|part| part.count(index)).collect();
        // No upload chooses the cohorts of these two.
        if !matches!(self, Self::Compare(_) | Self::Overview) {
            let cohorts = parts.iter().filter_map(|part| match part.runs {
                Runs::Of(cohort) => Some(cohort),
                Runs::One(_) | Runs::None => None,
            });
            for (position, prominence) in index.prominences(&Vec::from_iter(cohorts)) {
                counts[position].prominence = prominence;
            }
        }
        counts
    }
}

impl<'a> Part<'a> {
    fn count(&self, index: &Index) -> CohortCounts {
        let platforms = match self.runs {
            Runs::Of(cohort) => index.count(cohort),
            Runs::One(run) => vec![PlatformCounts::of_run(index, run)],
            Runs::None => Vec::new(),
        };
        CohortCounts { identity: self.identity.clone(), platforms, prominence: Prominence::Shown }
    }

    /// For each platform that it has, as in its counts.
    fn runs_by_platform(&self, index: &'a Index) -> Vec<&'a [Arc<Run>]> {
        match self.runs {
            Runs::Of(cohort) => index.members(cohort).map(|(_, own)| own.runs.as_slice()).collect(),
            Runs::One(run) => vec![slice::from_ref(run)],
            Runs::None => Vec::new(),
        }
    }
}

fn sources<'a>(
    index: &'a Index,
    parts: &[Part<'a>],
    counts: &'a [CohortCounts],
) -> Vec<SampledCohort<'a>> {
    // The more cohorts a page has, the less room its charts have for their rarer sides.
    let networks = (2 * SAMPLED_NETWORKS / parts.len().max(2)).max(2 * SAMPLED_MACHINES);
    let mut sources = Vec::new();
    for (part, own) in
        parts.iter().zip(counts).filter(|(_, own)| own.prominence == Prominence::Shown)
    {
        for (counts, runs) in own.platforms.iter().zip(part.runs_by_platform(index)) {
            sources.push(SampledCohort { cohort: &own.identity, counts, runs, networks });
        }
    }
    sources
}

impl Plan {
    /// Most runs stand in several charts, and are named once.
    pub(crate) fn sampled_runs(&self) -> Vec<Uuid> {
        let mut runs: Vec<_> = self.samples.runs().collect();
        runs.extend(self.timed.iter().flat_map(SteppingSample::runs));
        runs.sort_unstable();
        runs.dedup();
        runs
    }

    /// Draws the curves from the digests that can be read, and names the runs whose digests cannot.
    pub(crate) fn finish(self, stored: &HashMap<Uuid, Vec<u8>>) -> (Survey, Vec<Uuid>) {
        let (mut digests, mut unreadable) = (HashMap::new(), Vec::new());
        for (&run, packed) in stored {
            match Digest::decode(packed) {
                Ok(digest) => digests.extend(digest.map(|digest| (run, digest))),
                Err(_) => unreadable.push(run),
            }
        }
        let glibc = self.survey.subject.glibc();
        let pooled =
            self.timed.iter().flat_map(|sample| PooledCpu::all_of(sample, &digests, glibc));
        let (curves, thresholds) = (self.samples.draw(&digests), pooled.collect());
        (Survey { curves, thresholds, ..self.survey }, unreadable)
    }
}
