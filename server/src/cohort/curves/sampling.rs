//! Picks the runs that a chart is drawn from.
//!
//! Machines that disagree are never averaged: each side gets a line of its own, from one machine of
//! each network that has one on that side. So a network whose machines tie favours neither side
//! here, just as it does in the vote.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use offsetbench_report::Topic;
use offsetbench_report::cpu::{Platform, Signature};
use uuid::Uuid;

use crate::cohort::counts::{Dependence, Identity, PlatformCounts};
use crate::cohort::runs::{Fact, Index, Run, RunOutcome, Split, machines};

/// The most machines behind one line.
pub(crate) const SAMPLED_MACHINES: usize = 25;
const _: () = assert!(SAMPLED_MACHINES <= u8::MAX as usize, "a band counts them in bytes");
/// As many as there are line styles.
const MOST_LINES: usize = 6;

/// A cohort on one platform.
pub(in crate::cohort) struct SampledCohort<'a> {
    pub(in crate::cohort) cohort: &'a Identity,
    pub(in crate::cohort) counts: &'a PlatformCounts,
    pub(in crate::cohort) runs: &'a [Arc<Run>],
    /// How many of its networks to look at. Networks are hashes, so the first are a fair sample.
    pub(in crate::cohort) networks: usize,
}

/// The samples of every chart of a page.
#[derive(Default)]
pub(in crate::cohort) struct Samples(pub(super) Vec<ChartSample>);

pub(super) struct ChartSample {
    pub(super) topic: Topic,
    /// Each with its runs, and their networks.
    pub(super) lines: Vec<(Origin, Vec<(Uuid, i64)>)>,
    pub(super) left_out: Vec<Origin>,
}

/// The machines that a line stands for.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) cohort: Identity,
    pub(crate) platform: Platform,
    pub(crate) subset: Option<Subset>,
    /// The verdict that the chart is about, and the side that these machines take on it.
    pub(crate) topic: Topic,
    pub(crate) side: RunOutcome,
    /// Whether other machines of the cohort, or of the subset, are on another side.
    pub(crate) is_divided: bool,
    /// Which of the line styles it is drawn in.
    pub(crate) style: usize,
    /// How many machines it is drawn from, each from another network. How many it stands for is
    /// for the tally to say.
    pub(crate) sampled: usize,
}

/// A part of a cohort whose verdict depends on the microcode of one stepping.
#[derive(Clone)]
pub(crate) enum Subset {
    Microcode(Signature, String),
    OtherThan(Signature),
}

/// A line that a chart could have, with one run of each network.
struct Candidate<'a> {
    origin: Origin,
    runs: Vec<&'a Run>,
    /// The position of its cohort on the page.
    position: usize,
    /// Its place among the lines of its cohort, the most important first.
    rank: usize,
}

impl Samples {
    /// `are_chosen` is for cohorts that the reader picked, all of which must be drawn.
    pub(in crate::cohort) fn of(
        index: &Index,
        sources: &[SampledCohort<'_>],
        are_chosen: bool,
    ) -> Self {
        let sample = |&topic: &Topic| {
            let mut lines = candidates(index, sources, topic);
            let left_out = make_room(&mut lines, are_chosen);
            give_styles(&mut lines);
            ChartSample::new(topic, lines, left_out)
        };
        Self(Topic::ALL.iter().map(sample).collect())
    }

    /// The overview has a strip in place of each line, and room for all of them.
    pub(in crate::cohort) fn of_strips(
        index: &Index,
        sources: &[SampledCohort<'_>],
        topic: Topic,
    ) -> Self {
        Self(vec![ChartSample::new(topic, candidates(index, sources, topic), Vec::new())])
    }

    pub(in crate::cohort) fn runs(&self) -> impl Iterator<Item = Uuid> {
        let runs = self.0.iter().flat_map(|chart| &chart.lines).flat_map(|(_, runs)| runs);
        runs.map(|&(id, _)| id)
    }
}

impl ChartSample {
    fn new(topic: Topic, lines: Vec<Candidate<'_>>, left_out: Vec<Candidate<'_>>) -> Self {
        let sample = |line: Candidate<'_>| {
            let runs = line.runs.iter().take(SAMPLED_MACHINES);
            (line.origin, runs.map(|run| (run.id, run.network)).collect())
        };
        let left_out = left_out.into_iter().map(|line| line.origin).collect();
        Self { topic, lines: lines.into_iter().map(sample).collect(), left_out }
    }
}

/// Takes out the lines that a chart has no room for. Every cohort gets one line before any gets two.
/// But where uploads decide which cohorts a page has, no line of one network displaces one of several.
fn make_room<'a>(lines: &mut Vec<Candidate<'a>>, are_chosen: bool) -> Vec<Candidate<'a>> {
    lines.sort_by_key(|line| {
        let is_lone = line.runs.len() == 1 && !are_chosen;
        (is_lone, line.rank, Reverse(line.runs.len()))
    });
    let left_out = lines.split_off(MOST_LINES.min(lines.len()));
    lines.sort_by_key(|line| (line.position, line.rank));
    left_out
}

/// A cohort's first line has the same style in every chart of a page. The other lines take the
/// styles that are left.
fn give_styles(lines: &mut [Candidate<'_>]) {
    let mut spare = Vec::from_iter(0..MOST_LINES);
    let mut others = Vec::new();
    for line in lines {
        match spare.iter().position(|&style| style == line.position) {
            Some(place) => line.origin.style = spare.remove(place),
            None => others.push(line),
        }
    }
    for (line, style) in others.into_iter().zip(spare) {
        line.origin.style = style;
    }
}

fn candidates<'a>(
    index: &Index,
    sources: &[SampledCohort<'a>],
    topic: Topic,
) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    for (position, own) in sources.chunk_by(|one, next| one.cohort == next.cohort).enumerate() {
        let mut lines: Vec<_> = own.iter().flat_map(|source| source.lines(index, topic)).collect();
        // Lines by microcode keep their order, so that the window from before an update leads.
        lines.sort_by_key(|(origin, runs)| match origin.subset {
            Some(Subset::Microcode(..)) => Reverse(usize::MAX),
            _ => Reverse(runs.len()),
        });
        for (rank, (origin, runs)) in lines.into_iter().enumerate() {
            candidates.push(Candidate { origin, runs, position, rank });
        }
    }
    candidates
}

impl<'a> SampledCohort<'a> {
    fn lines(&self, index: &Index, topic: Topic) -> Vec<(Origin, Vec<&'a Run>)> {
        let mut lines = Vec::new();
        for subset in self.subsets(topic) {
            let runs = self.sample(index, subset.as_ref());
            let mut sides = BTreeMap::<_, Vec<&Run>>::new();
            for run in machines(&runs).filter_map(|machine| drawn_run(machine, topic)) {
                // Of a network's machines on one side, the one that uploaded last is drawn.
                let runs = sides.entry(run.outcome(topic)).or_default();
                match runs.last_mut().filter(|last| last.network == run.network) {
                    Some(last) if last.seq < run.seq => *last = run,
                    Some(_) => {}
                    None => runs.push(run),
                }
            }
            // A run that was asked for by its id is shown whatever it found.
            if sides.is_empty() && matches!(self.cohort, Identity::Run { .. }) {
                sides.insert(RunOutcome::Inconclusive, runs);
            }
            let is_divided = sides.len() > 1;
            for (side, runs) in sides {
                let origin = Origin {
                    cohort: self.cohort.clone(),
                    platform: self.counts.platform,
                    subset: subset.clone(),
                    topic,
                    side,
                    is_divided,
                    style: 0,
                    sampled: 0,
                };
                lines.push((origin, runs));
            }
        }
        lines
    }

    /// Where the verdict depends on the microcode, the two levels that show it are drawn apart. So
    /// the old window is still drawn after every machine has been updated.
    fn subsets(&self, topic: Topic) -> Vec<Option<Subset>> {
        let count = self.counts.count(topic);
        let Some(dependence @ &Dependence { fact: Fact::Microcode, stepping: Some(stepping), .. }) =
            count.decisive()
        else {
            return vec![None];
        };
        let levels =
            dependence.contrast().map(|case| Subset::Microcode(stepping, case.value.clone()));
        let others = (count.steppings.len() > 1).then_some(Subset::OtherThan(stepping));
        levels.into_iter().chain(others).map(Some).collect()
    }

    /// The runs of the first networks that have any in the subset.
    fn sample(&self, index: &Index, subset: Option<&Subset>) -> Vec<&'a Run> {
        let is_wanted = |run: &&Run| match subset {
            None => true,
            Some(Subset::OtherThan(stepping)) => run.signature != *stepping,
            Some(Subset::Microcode(stepping, level)) => {
                run.signature == *stepping && index.text(run.facet(Split::Microcode)) == level
            }
        };
        let (mut sample, mut networks) = (Vec::<&Run>::new(), 0);
        for run in self.runs.iter().map(Arc::as_ref).filter(is_wanted) {
            networks += usize::from(sample.last().is_none_or(|last| last.network != run.network));
            if networks > self.networks {
                break;
            }
            sample.push(run);
        }
        sample
    }
}

/// The run that stands for a machine. A quick run has too few sizes to replace a fuller one's ladder.
fn drawn_run<'a>(machine: &[&'a Run], topic: Topic) -> Option<&'a Run> {
    let mut findings = machine.iter().copied().filter(|run| run.outcome(topic).is_finding());
    findings.rfind(|run| topic != Topic::Libc || run.has_sizes)
}
