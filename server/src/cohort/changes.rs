//! Machines that were measured on both sides of a change, such as a microcode update.

use offsetbench_report::Question;

use super::index::{Index, Run, UNKNOWN};
use super::series::grouped;
use super::tally::machines;
use super::{Change, Split, Tally};

const MOST_CHANGES: usize = 12;

pub(super) fn changes(index: &Index, runs: &[&Run], split: Split) -> Vec<Change> {
    let unknown = index.label(UNKNOWN);
    let value = |run: &Run| {
        let conclusive = Question::ALL.iter().any(|&question| run.status(question).is_conclusive());
        run.group(split).filter(|&label| conclusive && Some(label) != unknown)
    };
    let mut pairs = Vec::new();
    for machine in machines(runs).filter(|machine| machine.len() > 1) {
        let mut values = Vec::new();
        for label in machine.iter().filter_map(|run| value(run)) {
            // Each value stands where it was last seen.
            values.retain(|&earlier| earlier != label);
            values.push(label);
        }
        pairs.extend(
            values.array_windows().map(|&[from, to]| ((from, to, machine[0].platform), machine)),
        );
    }

    let mut groups: Vec<_> = grouped(pairs.into_iter()).into_iter().collect();
    groups.sort_by_cached_key(|((from, to, platform), machines)| {
        (std::cmp::Reverse(machines.len()), index.text(*from), index.text(*to), *platform)
    });
    let changes = groups.into_iter().take(MOST_CHANGES).map(|((from, to, platform), machines)| {
        let under = |label| {
            let runs = machines.iter().copied().flatten().copied();
            Tally::of(index, &runs.filter(|run| value(run) == Some(label)).collect::<Vec<_>>())
        };
        Change {
            from: index.text(from).into(),
            to: index.text(to).into(),
            platform,
            before: under(from),
            after: under(to),
        }
    });
    changes.collect()
}
