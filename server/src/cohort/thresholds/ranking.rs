//! Pools the speeds of one CPU's machines, and finds the ways that are the fastest at each size.

use std::collections::BTreeMap;

use offsetbench_report::Size;
use offsetbench_report::analysis::WINNING_MARGIN;
use offsetbench_report::glibc::Way;
use offsetbench_report::trial::Function;

use super::sample::{TimedMachine, by_network};
use crate::cohort::grouping::grouped;
use crate::cohort::votes::{Figure, Support, Tally, Vote};
use crate::derive::CHALLENGERS;

/// One size that was timed. It stands for the sizes up to the next.
pub(crate) struct TimedSize {
    pub(crate) size: Size,
    /// The vector loop's is always among them.
    pub(crate) speeds: BTreeMap<Way, Speed>,
    /// The ways that no other clearly beats. Several are a tie.
    pub(crate) fastest: Vec<Way>,
}

/// A way's speed over the vector loop's.
pub(crate) struct Speed {
    /// When the call is repeated, and when its result is read. Each network gives one figure.
    pub(crate) uses: [Figure; 2],
    pub(crate) support: Support,
}

/// The sizes in ascending order. `barred` is a way with a slow window, which is never called the
/// fastest, whatever it does outside that window.
pub(super) fn rank(
    machines: &[TimedMachine<'_>],
    job: Function,
    barred: Option<Way>,
) -> Vec<TimedSize> {
    let speeds = CHALLENGERS.into_iter().flat_map(|way| {
        pool(machines, job, way).into_iter().map(move |(size, speed)| (size, (way, speed)))
    });
    let timed_size = |(size, speeds): (Size, Vec<(Way, Speed)>)| TimedSize {
        size,
        speeds: speeds.into_iter().chain([(Way::Vector, Speed::BASELINE)]).collect(),
        fastest: Vec::new(),
    };
    let mut sizes: Vec<_> = grouped(speeds).into_iter().map(timed_size).collect();
    for at in 0..sizes.len() {
        let ways = || sizes[at].speeds.keys().copied().filter(|&way| Some(way) != barred);
        let is_unbeaten = |&way: &Way| !ways().any(|other| beats(&sizes, at, other, way));
        sizes[at].fastest = ways().filter(is_unbeaten).collect();
    }
    sizes
}

/// Leaves out a size that fewer than half of the networks have timed.
fn pool(machines: &[TimedMachine<'_>], job: Function, way: Way) -> Vec<(Size, Speed)> {
    let mut tallies = BTreeMap::<Size, [Tally<()>; 2]>::new();
    for network in by_network(machines) {
        let steps = network.iter().flat_map(|machine| machine.timings.steps(job, way));
        for (size, ratios) in grouped(steps.map(|step| (step.size, step.ratios))) {
            for (used, tally) in tallies.entry(size).or_default().iter_mut().enumerate() {
                tally.add(ratios.iter().map(|ratios| ((), Some(ratios[used]))).collect());
            }
        }
    }
    let networks = by_network(machines).count();
    let speed = |(size, tallies): (Size, [Tally<()>; 2])| {
        let [repeated, then_read] = tallies.map(|tally| tally.shares().pop());
        let (repeated, then_read) = (repeated?, then_read?);
        let speed =
            Speed { uses: [repeated.figure?, then_read.figure?], support: repeated.support };
        (2 * speed.support.networks >= networks).then_some((size, speed))
    };
    tallies.into_iter().filter_map(speed).collect()
}

/// One win among ties may be luck, so it counts only beside a win at the next size or the last.
fn beats(sizes: &[TimedSize], at: usize, winner: Way, loser: Way) -> bool {
    let wins = |at: usize| sizes.get(at).is_some_and(|timed| timed.lead(winner, loser).is_some());
    wins(at) && (wins(at + 1) || at.checked_sub(1).is_some_and(wins))
}

/// For a tally that only gathers figures.
impl Vote for () {}

impl TimedSize {
    /// `None` for a tie.
    pub(crate) fn sole_fastest(&self) -> Option<Way> {
        self.fastest.first().copied().filter(|_| self.fastest.len() == 1)
    }

    /// How many times faster `winner` is, under the use that suits it better. `None` unless the
    /// networks agree that it is clearly faster there, and it is no slower under the other use.
    pub(super) fn lead(&self, winner: Way, loser: Way) -> Option<f32> {
        let (winner, loser) = (self.speeds.get(&winner)?, self.speeds.get(&loser)?);
        let uses = || winner.uses.into_iter().zip(loser.uses);
        if uses().any(|(fast, slow)| fast.median < slow.median) {
            return None;
        }
        let agreed = uses().filter(|(fast, slow)| fast.low > slow.high);
        let lead = agreed.map(|(fast, slow)| fast.median / slow.median).reduce(f32::max)?;
        (f64::from(lead) > WINNING_MARGIN).then_some(lead)
    }
}

impl Speed {
    const BASELINE: Self = Self {
        uses: [Figure { median: 1.0, low: 1.0, high: 1.0, networks: 0 }; 2],
        support: Support { networks: 0, machines: 0 },
    };
}
