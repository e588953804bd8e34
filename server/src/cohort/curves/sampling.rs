//! Picks the runs that a chart is drawn from.
//!
//! Machines that disagree are never averaged: each side gets a line of its own, from one machine of
//! each network that has one on that side. So a network whose machines tie favours neither side
//! here, just as it does in the vote.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use offsetbench_report::Topic;
use offsetbench_report::cpu::{Platform, Signature};
use uuid::Uuid;

use crate::cohort::counts::{Dependence, Identity, PlatformCounts};
use crate::cohort::grouping::{grouped, keep_largest};
use crate::cohort::runs::{
    Fact, Index, Run, RunOutcome, Split, VOUCHING_NETWORKS, familiar, first_networks, machines,
};

/// The most machines behind one line.
pub(crate) const SAMPLED_MACHINES: usize = 25;
const _: () = assert!(SAMPLED_MACHINES <= u8::MAX as usize, "a band counts them in bytes");
/// As many as there are line styles.
const MOST_LINES: usize = 6;
const MOST_SUITES: usize = 8;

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
    pub(super) kind: ChartKind,
    /// Each with its runs, and their networks.
    pub(super) lines: Vec<(Origin, Vec<(Uuid, i64)>)>,
    pub(super) left_out: Vec<Origin>,
}

#[derive(Clone)]
pub(super) enum ChartKind {
    Sweep(Topic),
    Ladders,
    Duels,
    Suite(String),
}

/// The machines that a line stands for.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) cohort: Identity,
    pub(crate) platform: Platform,
    pub(crate) subset: Option<Subset>,
    pub(crate) side: Side,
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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    /// CPUs with a window, by what their libc makes of it.
    Builds(RunOutcome),
    Machines(RunOutcome),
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
        let sweeps = [Topic::Cpu, Topic::Kernel, Topic::LargeCopy].map(ChartKind::Sweep);
        let kinds = sweeps.into_iter().chain([ChartKind::Ladders, ChartKind::Duels]);
        let kinds = kinds.chain(suite_names(index, sources).into_iter().map(ChartKind::Suite));
        let sample = |kind| {
            let mut lines = candidates(index, sources, &kind);
            // Every cohort gets one line before any gets two. But where uploads decide which
            // cohorts a page has, no line of one network displaces a line of several.
            let left_out = keep_largest(&mut lines, MOST_LINES, |line| {
                let comes_first = line.runs.len() > 1 || are_chosen;
                (comes_first, Reverse(line.rank), line.runs.len())
            });
            give_styles(&mut lines);
            ChartSample::new(kind, lines, left_out)
        };
        Self(kinds.map(sample).collect())
    }

    /// The overview has a strip in place of each line, and room for all of them.
    pub(in crate::cohort) fn of_strips(
        index: &Index,
        sources: &[SampledCohort<'_>],
        topic: Topic,
    ) -> Self {
        let kind = ChartKind::Sweep(topic);
        let lines = candidates(index, sources, &kind);
        Self(vec![ChartSample::new(kind, lines, Vec::new())])
    }

    /// Most runs stand in several charts, and are named once.
    pub(in crate::cohort) fn runs(&self) -> Vec<Uuid> {
        let runs = self.0.iter().flat_map(|chart| &chart.lines).flat_map(|(_, runs)| runs);
        runs.map(|&(id, _)| id).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

impl ChartSample {
    fn new(kind: ChartKind, lines: Vec<Candidate<'_>>, left_out: Vec<Candidate<'_>>) -> Self {
        let sample = |line: Candidate<'_>| {
            let runs = line.runs.iter().take(SAMPLED_MACHINES);
            (line.origin, runs.map(|run| (run.id, run.network)).collect())
        };
        let left_out = left_out.into_iter().map(|line| line.origin).collect();
        Self { kind, lines: lines.into_iter().map(sample).collect(), left_out }
    }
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
    kind: &ChartKind,
) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    for (position, own) in sources.chunk_by(|one, next| one.cohort == next.cohort).enumerate() {
        let lines: Vec<_> = own.iter().flat_map(|source| source.lines(index, kind)).collect();
        // Lines by microcode keep their order, so that the window from before an update leads.
        let mut ranked = Vec::from_iter(0..lines.len());
        ranked.sort_by_key(|&place| match &lines[place] {
            (Origin { subset: Some(Subset::Microcode(..)), .. }, _) => Reverse(usize::MAX),
            (_, runs) => Reverse(runs.len()),
        });
        for (place, (origin, runs)) in lines.into_iter().enumerate() {
            let rank = ranked.iter().take_while(|&&other| other != place).count();
            candidates.push(Candidate { origin, runs, position, rank });
        }
    }
    candidates
}

impl<'a> SampledCohort<'a> {
    fn lines(&self, index: &Index, kind: &ChartKind) -> Vec<(Origin, Vec<&'a Run>)> {
        let topic = if let ChartKind::Sweep(topic) = kind { *topic } else { Topic::Cpu };
        let mut lines = Vec::new();
        for subset in self.subsets(topic) {
            let runs = self.sample(index, subset.as_ref());
            let mut sides = BTreeMap::<_, Vec<&Run>>::new();
            for (side, run) in machines(&runs).filter_map(|machine| kind.choose(index, machine)) {
                // Of a network's machines on one side, the one that uploaded last is drawn.
                let runs = sides.entry(side).or_default();
                match runs.last_mut().filter(|last| last.network == run.network) {
                    Some(last) if last.seq < run.seq => *last = run,
                    Some(_) => {}
                    None => runs.push(run),
                }
            }
            // A run that was asked for by its id is shown whatever it found.
            if sides.is_empty() && matches!(self.cohort, Identity::Run { .. }) {
                sides.insert(Side::Machines(RunOutcome::Inconclusive), runs);
            }
            let is_divided = sides.len() > 1;
            for (side, runs) in sides {
                let (cohort, platform) = (self.cohort.clone(), self.counts.platform);
                let subset = subset.clone();
                let origin =
                    Origin { cohort, platform, subset, side, is_divided, style: 0, sampled: 0 };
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

impl ChartKind {
    /// The run that stands for a machine in this chart, and the side that it is on.
    fn choose<'a>(&self, index: &Index, machine: &[&'a Run]) -> Option<(Side, &'a Run)> {
        let last =
            |is_usable: &dyn Fn(&Run) -> bool| machine.iter().copied().rfind(|run| is_usable(run));
        // A quick run erases nothing.
        let has_ladder = |run: &Run| run.has_sizes && run.outcome(Topic::Cpu).is_finding();
        match self {
            Self::Sweep(topic) => {
                let run = last(&|run| run.outcome(*topic).is_finding())?;
                Some((Side::Machines(run.outcome(*topic)), run))
            }
            Self::Duels => {
                last(&has_ladder).map(|run| (Side::Machines(run.outcome(Topic::Cpu)), run))
            }
            Self::Ladders => {
                let run = last(&|run| has_ladder(run) && !run.libc_altered)?;
                let (cpu, libc) = (run.outcome(Topic::Cpu), run.outcome(Topic::Libc));
                let libc_matters = cpu == RunOutcome::Affected && libc.is_finding();
                Some((if libc_matters { Side::Builds(libc) } else { Side::Machines(cpu) }, run))
            }
            Self::Suite(suite) => {
                let run = last(&|run| index.text(run.suites).lines().any(|name| name == suite))?;
                // A run of one suite may have no verdict of its own. Then the side is the machine's.
                let judged = Some(run).filter(|run| run.outcome(Topic::Cpu).is_finding());
                let judged = judged.or_else(|| last(&|run| run.outcome(Topic::Cpu).is_finding()));
                let outcome = judged.map_or(RunOutcome::NotMeasured, |run| run.outcome(Topic::Cpu));
                Some((Side::Machines(outcome), run))
            }
        }
    }
}

/// The suites that may stand on a shared page, by name.
fn suite_names(index: &Index, sources: &[SampledCohort<'_>]) -> Vec<String> {
    let runs = sources.iter().flat_map(|source| first_networks(source.runs, source.networks));
    let reports =
        runs.flat_map(|run| index.text(run.suites).lines().map(|name| (name, run.network)));
    let mut reporters = grouped(BTreeSet::from_iter(reports));
    reporters
        .retain(|name, senders| familiar::is_suite(name) || senders.len() >= VOUCHING_NETWORKS);
    let mut names: Vec<_> = reporters.into_keys().map(str::to_owned).collect();
    keep_largest(&mut names, MOST_SUITES, |name| familiar::is_suite(name));
    names
}
