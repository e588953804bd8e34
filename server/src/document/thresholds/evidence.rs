//! The pooled ratios of one CPU, as tables.

use std::collections::{BTreeMap, BTreeSet};

use offsetbench_report::Suite;
use offsetbench_report::analysis::Job;
use offsetbench_report::render::{Cell, Table, short_size};

use super::words::{condition_name, cpu_name};
use crate::cohort::{Challenger, Claim, Condition, Contest, Pace, PooledCpu, Share, Support, Vote};
use crate::document::model::Block;

pub(super) const HOW_TO_READ_RATIOS: &str = "A ratio is the middle one of the networks. (m/n) are the machines and networks behind it, \
     where those are not all of the CPU's.";

/// Loops of two and four pages, at glibc's real sizes and at the small one of a default run.
pub(super) fn loop_tables(cpu: &PooledCpu) -> [Block; 2] {
    [(Suite::LARGE_COPY, "real sizes"), (Suite::MEMCPY, "a small size")].map(|(suite, sizes)| {
        let loops = cpu.contests.iter().filter(|(contest, _)| contest.challenger.interleaves());
        let table = table(
            cpu,
            loops.filter(|(contest, _)| contest.suite() == suite),
            "size, loop",
            |contest| {
                (
                    (contest.size, contest.challenger),
                    format!("{}, {}", short_size(contest.size), short_name(contest.challenger)),
                )
            },
            |contest| match contest.condition {
                Condition::At(distance) => {
                    ((false, distance.index()), distance.index().to_string())
                }
                _ => ((true, 0), "fresh".into()),
            },
        );
        let title = format!("Loops over that of one page, by distance, at {sizes}");
        folded(&title, cpu, table)
    })
}

/// `rep` and non-temporal stores by size, under every condition.
pub(super) fn speed_table(cpu: &PooledCpu, job: Job) -> Block {
    let is_of_the_job = |(contest, _): &(&Contest, _)| {
        contest.challenger.job() == job && !contest.challenger.interleaves()
    };
    let table = table(
        cpu,
        cpu.contests.iter().filter(is_of_the_job),
        "size",
        |contest| (contest.size, short_size(contest.size)),
        |Contest { challenger, condition, .. }| {
            let used = match condition {
                Condition::Repeated => String::new(),
                Condition::ThenRead => " read".into(),
                Condition::AllCores => " all".into(),
                Condition::Fresh => " fresh".into(),
                Condition::At(_) => format!(" {}", condition_name(condition)),
            };
            ((challenger, condition), format!("{}{used}", short_name(challenger)))
        },
    );
    let title = match job {
        Job::Copy => "Copies over the vector loop, outside windows",
        Job::Fill => "Fills over the vector loop",
    };
    folded(title, cpu, table)
}

pub(super) const SPEED_COLUMNS: &str = "NT is non-temporal stores, one page at a time. A plain column repeats the call on the same \
     buffers, at the worst alignment; \"read\" reads the destination after each call, \"all\" has \
     every core at work, and \"fresh\" writes to pages that were never touched.";

fn folded(title: &str, cpu: &PooledCpu, table: Table) -> Block {
    Block::Folded(format!("{title}: {} ({})", cpu_name(cpu), cpu.support), table)
}

/// `row` and `column` give a contest's place: a key to sort by, and a label.
fn table<'a, R: Ord, C: Ord>(
    cpu: &PooledCpu,
    contests: impl Iterator<Item = (&'a Contest, &'a Claim<Pace>)>,
    corner: &str,
    row: impl Fn(Contest) -> (R, String),
    column: impl Fn(Contest) -> (C, String),
) -> Table {
    let mut columns = BTreeSet::new();
    let mut rows = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (&contest, claim) in contests {
        columns.insert(column(contest));
        rows.entry(row(contest)).or_default().insert(column(contest), ratio(claim, cpu.support));
    }
    let labels = columns.iter().map(|(_, label)| label.as_str());
    let header: Vec<_> = [corner].into_iter().chain(labels).collect();
    let line = |((_, label), cells): (&(R, String), &BTreeMap<_, String>)| {
        let figures = columns.iter().map(|column| Cell::number(cells.get(column)));
        [Cell::text(label)].into_iter().chain(figures).collect()
    };
    Table::new(&header, rows.iter().map(line))
}

/// The leading figure, and that of every side that dissents.
fn ratio(claim: &Claim<Pace>, all: Support) -> String {
    let (leader, caveats) = claim.parts();
    let dissent =
        caveats.dissent.iter().filter(|share| leader.is_none() || share.value.takes_sides());
    let figure = |share: &Share<Pace>| {
        let Support { machines, networks } = share.support;
        let who =
            if share.support == all { String::new() } else { format!(" ({machines}/{networks})") };
        Some(format!("{:.2}{who}", share.figure?.median))
    };
    leader.into_iter().chain(dissent).filter_map(figure).collect::<Vec<_>>().join(", ")
}

fn short_name(challenger: Challenger) -> &'static str {
    match challenger {
        Challenger::RepMovsb | Challenger::RepStosb => "rep",
        Challenger::NonTemporal | Challenger::NonTemporalFill => "NT",
        Challenger::TwoPages => "2 pages",
        Challenger::FourPages => "4 pages",
    }
}
