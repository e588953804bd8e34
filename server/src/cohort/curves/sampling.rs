//! Picks the runs that a chart is drawn from.
//!
//! Machines that disagree are never averaged: each side gets a line of its own, from one machine of
//! each network that has one on that side. So a network whose machines tie favours neither side
//! here, just as it does in the vote.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use offsetbench_report::Topic;
use offsetbench_report::cpu::Platform;
use uuid::Uuid;

use crate::cohort::counts::{Identity, PlatformCounts};
use crate::cohort::grouping::{grouped, keep_largest};
use crate::cohort::runs::{
    Index, Run, RunOutcome, Split, VOUCHING_NETWORKS, deciding_run, familiar, machines, networks,
};
use crate::cohort::topics::rules;
use crate::cohort::votes::Fact;

/// The most machines behind one line.
pub(crate) const SAMPLED_MACHINES: usize = 25;
const _: () = assert!(SAMPLED_MACHINES <= u8::MAX as usize, "a band counts them in bytes");
/// As many as there are line styles.
const MOST_LINES: usize = 6;
/// The overview has a strip in place of each line.
const MOST_STRIPS: usize = 24;
const MOST_SUITES: usize = 8;

/// A cohort on one platform, and its sampled runs.
pub(in crate::cohort) struct SampledCohort<'a> {
    pub(in crate::cohort) cohort: &'a Identity,
    pub(in crate::cohort) counts: &'a PlatformCounts,
    pub(in crate::cohort) runs: &'a [Arc<Run>],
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

/// The machines behind a line.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) cohort: Identity,
    pub(crate) platform: Platform,
    /// Set where the cohort's machines disagree, and so are drawn apart.
    pub(crate) side: Option<Side>,
    /// Set where they are drawn apart by their microcode.
    pub(crate) microcode: Option<String>,
    /// Their libc builds.
    pub(crate) builds: Vec<String>,
    /// Each is from another network.
    pub(crate) machines: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    /// CPUs with a window, by what their libc makes of it.
    Builds(RunOutcome),
    Machines(RunOutcome),
}

/// A line that a chart could have, with one run of each network.
type CandidateLine<'a> = (Origin, Vec<&'a Run>);

impl Samples {
    pub(in crate::cohort) fn of(index: &Index, sources: &[SampledCohort<'_>]) -> Self {
        let swept = Topic::ALL.iter().filter(|&&topic| rules(topic).chart.is_some());
        let kinds = swept.map(|&topic| ChartKind::Sweep(topic));
        let kinds = kinds.chain([ChartKind::Ladders, ChartKind::Duels]);
        let kinds = kinds.chain(suite_names(index, sources).into_iter().map(ChartKind::Suite));
        Self(kinds.map(|kind| ChartSample::of(index, sources, kind, MOST_LINES)).collect())
    }

    pub(in crate::cohort) fn of_strips(
        index: &Index,
        sources: &[SampledCohort<'_>],
        topic: Topic,
    ) -> Self {
        Self(vec![ChartSample::of(index, sources, ChartKind::Sweep(topic), MOST_STRIPS)])
    }

    /// Most runs stand in several charts, and are named once.
    pub(in crate::cohort) fn runs(&self) -> Vec<Uuid> {
        let runs = self.0.iter().flat_map(|chart| &chart.lines).flat_map(|(_, runs)| runs);
        runs.map(|&(id, _)| id).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

impl ChartSample {
    fn of(
        index: &Index,
        sources: &[SampledCohort<'_>],
        kind: ChartKind,
        most_lines: usize,
    ) -> Self {
        let mut ranked = Vec::new();
        for of_cohort in sources.chunk_by(|one, next| one.cohort == next.cohort) {
            let own: Vec<_> = of_cohort.iter().flat_map(|one| lines(index, one, &kind)).collect();
            let mut by_size: Vec<_> = (0..own.len()).collect();
            by_size.sort_by_key(|&position| Reverse(own[position].1.len()));
            let rank = |position| by_size.iter().position(|&other| other == position);
            ranked
                .extend(own.into_iter().enumerate().map(|(position, line)| (rank(position), line)));
        }
        // Every cohort gets one line before any gets two, but no line of one network displaces a
        // line of several.
        let left_out = keep_largest(&mut ranked, most_lines, |(rank, (origin, runs))| {
            (runs.len() > 1, Reverse(*rank), origin.machines)
        });
        let cut = |(_, (origin, runs)): (_, CandidateLine<'_>)| {
            let runs = &runs[..runs.len().min(SAMPLED_MACHINES)];
            let builds = runs.iter().map(|run| index.text(run.facet(Split::Libc)));
            let builds = BTreeSet::from_iter(builds).into_iter().map(str::to_owned).collect();
            let origin = Origin { builds, machines: runs.len(), ..origin };
            (origin, Vec::from_iter(runs.iter().map(|run| (run.id, run.network))))
        };
        let left_out = left_out.into_iter().map(|line| cut(line).0).collect();
        Self { kind, lines: ranked.into_iter().map(cut).collect(), left_out }
    }
}

fn lines<'a>(
    index: &Index,
    source: &SampledCohort<'a>,
    kind: &ChartKind,
) -> Vec<CandidateLine<'a>> {
    let topic = if let ChartKind::Sweep(topic) = kind { *topic } else { Topic::Cpu };
    let claim = source.counts.count(topic).claim.as_ref();
    let decisive = claim.and_then(|claim| claim.parts().1.decisive());
    let by_microcode = decisive.is_some_and(|dependence| dependence.fact == Fact::Microcode)
        && matches!(source.cohort, Identity::Stepping(_));

    let mut sides = BTreeMap::<_, Vec<&Run>>::new();
    for (side, run) in machines(source.runs).filter_map(|machine| kind.choose(index, machine)) {
        let microcode = by_microcode.then(|| index.text(run.facet(Split::Microcode)));
        let runs = sides.entry((side, microcode)).or_default();
        match runs.last_mut() {
            Some(last) if last.network == run.network && last.seq < run.seq => *last = run,
            Some(last) if last.network == run.network => {}
            _ => runs.push(run),
        }
    }
    // A run that was asked for by its id is shown whatever it found.
    if sides.is_empty() && matches!(source.cohort, Identity::Run { .. }) {
        sides.insert(
            (Side::Machines(RunOutcome::Inconclusive), None),
            vec![source.runs[0].as_ref()],
        );
    }
    let (is_divided, sampled_networks) = (sides.len() > 1, networks(source.runs).count());
    let line = |((side, microcode), runs): ((Side, Option<&str>), Vec<&'a Run>)| {
        let origin = Origin {
            cohort: source.cohort.clone(),
            platform: source.counts.platform,
            side: is_divided.then_some(side),
            microcode: microcode.map(str::to_owned),
            builds: Vec::new(),
            // Until the line is cut to size, about how many networks the whole cohort has for it.
            machines: runs.len() * source.counts.support.networks / sampled_networks,
        };
        (origin, runs)
    };
    sides.into_iter().map(line).collect()
}

impl ChartKind {
    /// The run that stands for a machine in this chart, and the side that it is on.
    fn choose<'a>(&self, index: &Index, machine: &'a [Arc<Run>]) -> Option<(Side, &'a Run)> {
        let last = |is_usable: &dyn Fn(&Run) -> bool| {
            machine.iter().map(Arc::as_ref).rfind(|run| is_usable(run))
        };
        // A quick run erases nothing.
        let has_ladder = |run: &Run| run.has_sizes && run.outcome(Topic::Cpu).is_finding();
        match self {
            Self::Sweep(topic) => {
                let run = deciding_run(machine, *topic)?;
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
                let judged = judged.or_else(|| deciding_run(machine, Topic::Cpu));
                let outcome = judged.map_or(RunOutcome::NotMeasured, |run| run.outcome(Topic::Cpu));
                Some((Side::Machines(outcome), run))
            }
        }
    }
}

/// The suites that may stand on a shared page, by name.
fn suite_names(index: &Index, sources: &[SampledCohort<'_>]) -> Vec<String> {
    let runs = sources.iter().flat_map(|source| source.runs);
    let reports =
        runs.flat_map(|run| index.text(run.suites).lines().map(|name| (name, run.network)));
    let mut reporters = grouped(BTreeSet::from_iter(reports));
    reporters
        .retain(|name, senders| familiar::is_suite(name) || senders.len() >= VOUCHING_NETWORKS);
    let mut names: Vec<_> = reporters.into_keys().map(str::to_owned).collect();
    keep_largest(&mut names, MOST_SUITES, |name| familiar::is_suite(name));
    names
}
