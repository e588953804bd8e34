//! One CPU's picture of glibc's choices above the fastest ways, and the same as a table.

use offsetbench_report::analysis::Job;
use offsetbench_report::glibc::{Release, Strategy, Way};
use offsetbench_report::render::{Cell, Table, short_size};
use offsetbench_report::{Size, ThresholdKind};

use super::statements::{one_page, proposed, ruling};
use super::words::{cpu_name, function, remedy, way_name};
use crate::chart::{Chart, Lane, Lanes, choice_chart};
use crate::cohort::{PooledCpu, Ranking, Ruling, SizeRank, Support};
use crate::document::words::times;

/// Each count of threads can give an old glibc another default, so they need a bound.
const MOST_DEFAULTS: usize = 3;

pub(super) fn picture(cpu: &PooledCpu, glibc: Release) -> Chart {
    let timed = cpu.rankings.iter().filter(|ranking| !ranking.ranks.is_empty());
    let functions: Vec<_> = timed.map(|ranking| lanes(cpu, ranking)).collect();
    let cache = cpu.l3.map(|size| format!("-{}", short_size(size))).unwrap_or_default();
    let name = format!("choices-{}-{}{cache}", cpu.signature, cpu.platform.key()).to_lowercase();
    let title = format!("{}: glibc {glibc}", cpu_name(cpu));

    let mut notes = vec![
        format!("Pooled from {}.", cpu.support),
        format!("Use rep movsb? {}", ruling(cpu).in_full()),
    ];
    notes.extend(
        cpu.needs_one_page.then(|| format!("One page at a time: {}", one_page(cpu).in_full())),
    );
    for proposal in &cpu.proposals {
        let statement = proposed(proposal, glibc).in_full();
        notes.push(format!("Moving {}: {statement}", proposal.setting.kind.glibc_name()));
    }
    Chart { notes, ..choice_chart(name, title, &functions, &remedies(cpu, glibc)) }
}

fn remedies(cpu: &PooledCpu, glibc: Release) -> Vec<String> {
    let mut lines = Vec::from_iter(
        cpu.needs_one_page.then(|| "Takes a patch: copy one page at a time.".into()),
    );
    lines.extend(cpu.proposals.iter().map(|proposal| remedy(proposal, glibc)));
    if cpu.defaults.is_empty() {
        lines.push(format!("The defaults of glibc {glibc} are not known for this CPU."));
    }
    lines
}

fn lanes(cpu: &PooledCpu, ranking: &Ranking) -> Lanes {
    let choices = distinct_choices(cpu, ranking.job);
    let of_glibc = |(ways, strategy, machines): &(Vec<_>, Strategy, usize)| Lane {
        label: "glibc",
        caption: (choices.len() > 1).then(|| whose(*strategy, *machines, cpu.support)),
        ways: ways.iter().map(|&(from, to, way)| (from, to, Some(way))).collect(),
        faults: faults(cpu, ranking, *strategy, ways),
    };
    let mut lanes: Vec<_> = choices.iter().take(MOST_DEFAULTS).map(of_glibc).collect();
    let sole = |rank: &SizeRank| rank.fastest.first().copied().filter(|_| rank.fastest.len() == 1);
    let ways = stretches(ranking, sole).map(|(from, to, ranks)| (from, to, sole(&ranks[0])));
    lanes.push(Lane { label: "fastest", caption: None, ways: ways.collect(), faults: Vec::new() });
    Lanes { function: function(ranking.job), lanes }
}

fn whose(strategy: Strategy, machines: usize, all: Support) -> String {
    let firmware = if strategy.has_erms() { "" } else { ", without ERMS" };
    format!("on {machines} of {} machines{firmware}", all.machines)
}

/// The way that glibc takes over the sizes from the first up to the second.
type WayRange = (Size, Size, Way);

/// Defaults that differ only in the other function are one here, with the machines of both.
fn distinct_choices(cpu: &PooledCpu, job: Job) -> Vec<(Vec<WayRange>, Strategy, usize)> {
    let mut distinct: Vec<(Vec<WayRange>, Strategy, usize)> = Vec::new();
    for &(strategy, support) in &cpu.defaults {
        let ways = choices(strategy, job);
        match distinct.iter_mut().find(|(known, ..)| *known == ways) {
            Some((_, _, machines)) => *machines += support.machines,
            None => distinct.push((ways, strategy, support.machines)),
        }
    }
    distinct
}

fn choices(strategy: Strategy, job: Job) -> Vec<WayRange> {
    let thresholds = ThresholdKind::ALL.into_iter().filter_map(|kind| strategy.threshold(kind));
    let mut starts: Vec<_> = thresholds.filter(|size| !size.is_never()).chain([Size(0)]).collect();
    starts.sort_unstable();
    let mut starts: Vec<_> =
        starts.into_iter().map(|size| (size, job.way(strategy, Size(size.0 + 1)))).collect();
    starts.dedup_by_key(|&mut (_, way)| way);
    let ends = starts.iter().skip(1).map(|&(size, _)| size).chain([Size::NEVER]);
    starts.iter().zip(ends).map(|(&(from, way), to)| (from, to, way)).collect()
}

fn faults(
    cpu: &PooledCpu,
    ranking: &Ranking,
    strategy: Strategy,
    ways: &[WayRange],
) -> Vec<(Size, Size, String)> {
    let in_windows = ways.iter().filter(|&&(_, _, way)| has_window(cpu, ranking.job, way));
    let mut faults: Vec<_> =
        in_windows.map(|&(from, to, _)| (from, to, "slow window".into())).collect();
    let loss = |rank: &SizeRank| rank.loss(ranking.way_at(strategy, rank));
    for (from, to, ranks) in stretches(ranking, |rank| loss(rank).is_some()) {
        let worst = ranks.iter().filter_map(loss).reduce(f32::max);
        faults.extend(worst.map(|factor| (from, to, format!("up to {} slower", times(factor)))));
    }
    faults
}

fn has_window(cpu: &PooledCpu, job: Job, way: Way) -> bool {
    match (job, way) {
        (Job::Copy, Way::Rep) => cpu.rep_movsb_ruling == Ruling::HasWindow,
        (Job::Copy, Way::NonTemporal) => cpu.needs_one_page,
        _ => false,
    }
}

/// Runs of adjacent ranks that have one key, with the size at which each starts and the next does.
fn stretches<K: PartialEq>(
    ranking: &Ranking,
    key: impl Fn(&SizeRank) -> K,
) -> impl Iterator<Item = (Size, Size, &[SizeRank])> {
    let runs: Vec<_> = ranking.ranks.chunk_by(|one, next| key(one) == key(next)).collect();
    let past_the_last = ranking.ranks.last().map(|rank| Size(rank.size.0.saturating_mul(2)));
    let ends: Vec<_> = runs.iter().skip(1).map(|run| run[0].size).chain(past_the_last).collect();
    runs.into_iter().zip(ends).map(|(run, end)| (run[0].size, end, run))
}

/// The picture in words, for glibc's commonest defaults.
pub(super) fn choice_table(cpu: &PooledCpu) -> Table {
    let mut rows = Vec::new();
    for ranking in &cpu.rankings {
        let job = ranking.job;
        let taken = |rank: &SizeRank| Some(ranking.way_at(cpu.defaults.first()?.0, rank));
        for (from, _, ranks) in stretches(ranking, |rank| (taken(rank), rank.fastest.clone())) {
            let (way, last) = (taken(&ranks[0]), ranks[ranks.len() - 1].size);
            let names: Vec<_> = ranks[0].fastest.iter().map(|&way| way_name(job, way)).collect();
            let tie = if names.len() > 1 { "tie: " } else { "" };
            let loss = ranks.iter().filter_map(|rank| rank.loss(way?)).reduce(f32::max);
            let fault = match way {
                Some(way) if has_window(cpu, job, way) => "window".into(),
                _ => loss.map(times).unwrap_or_default(),
            };
            let until =
                if last == from { String::new() } else { format!("..{}", short_size(last)) };
            rows.push(vec![
                Cell::text(format!("{} {}{until}", function(job), short_size(from))),
                Cell::text(way.map_or("unknown", |way| way_name(job, way))),
                Cell::text(fault),
                Cell::text(format!("{tie}{}", names.join(", "))),
            ]);
        }
    }
    Table::new(&["sizes timed", "glibc takes", "loses", "fastest"], rows)
}
