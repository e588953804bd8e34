//! A tally is a sum over networks. So one network can be taken out and put in again, at a cost that
//! does not grow with the others.

use std::cmp::{Ordering, Reverse};
use std::ops::{AddAssign, SubAssign};

use offsetbench_report::statistics::percentile_rank;

use super::claim::{Claim, Figure, Share, Support, Vote, winner};

#[derive(Clone, Copy)]
pub(in crate::cohort) enum Change {
    Add,
    /// Of exactly what was added before.
    Remove,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tally<V> {
    counted: Support,
    /// Sorted. There are many tallies with one or two values each, for which a map is too large.
    values: Vec<(V, Backing)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Backing {
    support: Support,
    /// Each network's figure is that of its median machine with this value.
    of_voters: Figures,
    /// Of the networks that have such a machine, but vote otherwise.
    of_others: Figures,
    votes: usize,
}

/// How many networks have each figure, by the bits of the figure. Positive numbers sort by those.
#[derive(Clone, Debug, Default, PartialEq)]
struct Figures(Vec<(u32, u32)>);

impl<V> Default for Tally<V> {
    fn default() -> Self {
        Self { counted: Support::default(), values: Vec::new() }
    }
}

impl<V: Vote> Tally<V> {
    /// Takes one network: what each of its machines says, with a positive figure if it has one.
    pub(crate) fn add(&mut self, machines: Vec<(V, Option<f32>)>) {
        self.count(Change::Add, machines);
    }

    pub(in crate::cohort) fn count(&mut self, change: Change, mut machines: Vec<(V, Option<f32>)>) {
        machines.sort_by(|one, other| one.partial_cmp(other).unwrap_or(Ordering::Equal));
        let groups = || machines.chunk_by(|(one, _), (next, _)| one == next);
        let vote = winner(groups().map(|same| (&same[0].0, same.len())));
        self.counted.count(change, machines.len());
        for same in groups() {
            let (value, _) = &same[0];
            let with_figures = &same[same.partition_point(|(_, figure)| figure.is_none())..];
            let median = with_figures.get(with_figures.len() / 2).and_then(|(_, figure)| *figure);
            self.count_value(change, value, same.len(), vote == Some(value), median);
        }
    }

    /// The same, for a network whose machines are tallied already, each with a vote of its own.
    pub(in crate::cohort) fn count_as_one(&mut self, change: Change, machines: &Self) {
        let vote = winner(machines.values.iter().map(|(value, own)| (value, own.votes)));
        self.counted.count(change, machines.counted.machines);
        for (value, own) in &machines.values {
            let median = own.of_voters.figure().map(|figure| figure.median);
            self.count_value(change, value, own.votes, vote == Some(value), median);
        }
    }

    fn count_value(
        &mut self,
        change: Change,
        value: &V,
        machines: usize,
        is_vote: bool,
        figure: Option<f32>,
    ) {
        update(&mut self.values, value, |backing| {
            backing.support.count(change, machines);
            change.apply(&mut backing.votes, usize::from(is_vote));
            let figures = if is_vote { &mut backing.of_voters } else { &mut backing.of_others };
            figures.count(change, figure);
            backing.support.machines > 0
        });
    }

    /// `None` while no machine counts.
    pub(crate) fn claim(&self) -> Option<Claim<V>> {
        (!self.is_empty()).then(|| Claim::of(self.counted, self.shares()))
    }

    pub(in crate::cohort) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Every value that some machine gave, the best supported first.
    pub(in crate::cohort) fn shares(&self) -> Vec<Share<V>> {
        let share = |(value, backing): &(V, Backing)| Share {
            value: value.clone(),
            support: backing.support,
            votes: backing.votes,
            figure: backing.of_voters.figure().or_else(|| backing.of_others.figure()),
        };
        let mut shares: Vec<_> = self.values.iter().map(share).collect();
        shares.sort_by_key(|share| Reverse((share.votes, share.support)));
        shares
    }
}

/// Changes one entry of a sorted list, and keeps it if `change` says so.
fn update<K: Clone + Ord, T: Default>(
    entries: &mut Vec<(K, T)>,
    key: &K,
    change: impl FnOnce(&mut T) -> bool,
) {
    let position = entries.binary_search_by(|(own, _)| own.cmp(key)).unwrap_or_else(|position| {
        entries.reserve_exact(1);
        entries.insert(position, (key.clone(), T::default()));
        position
    });
    if !change(&mut entries[position].1) {
        entries.remove(position);
    }
}

impl Change {
    pub(in crate::cohort) fn apply<T: AddAssign + SubAssign>(self, total: &mut T, amount: T) {
        match self {
            Self::Add => *total += amount,
            Self::Remove => *total -= amount,
        }
    }
}

impl Support {
    /// For one network that has this many such machines.
    pub(in crate::cohort) fn count(&mut self, change: Change, machines: usize) {
        change.apply(&mut self.machines, machines);
        change.apply(&mut self.networks, usize::from(machines > 0));
    }
}

impl Figures {
    fn count(&mut self, change: Change, figure: Option<f32>) {
        let Some(figure) = figure else { return };
        update(&mut self.0, &figure.to_bits(), |networks| {
            change.apply(networks, 1);
            *networks > 0
        });
    }

    fn figure(&self) -> Option<Figure> {
        let networks = self.0.iter().map(|&(_, networks)| networks as usize).sum();
        let at = |percent| {
            let (rank, mut passed) = (percentile_rank(networks, percent), 0);
            self.0.iter().find_map(|&(bits, count)| {
                passed += count as usize;
                (passed > rank).then(|| f32::from_bits(bits))
            })
        };
        Some(Figure { low: at(10)?, median: at(50)?, high: at(90)?, networks })
    }
}
