//! Which ways are the fastest at each size.

use offsetbench_report::analysis::Job;
use offsetbench_report::glibc::{Strategy, Way};
use offsetbench_report::{Size, SizeRange};

use super::pool::MARGIN;
use super::timings::Ratios;

const WAYS: [Way; 3] = [Way::Vector, Way::Rep, Way::NonTemporal];

/// For copies or for fills.
pub(crate) struct Ranking {
    pub(crate) job: Job,
    /// Ascending.
    pub(crate) ranks: Vec<SizeRank>,
}

/// One size that was timed. It stands for the sizes up to the next.
pub(crate) struct SizeRank {
    pub(crate) size: Size,
    /// The ways that no other beats. Several are a tie.
    pub(crate) fastest: Vec<Way>,
    /// Of the ways that were timed and have no slow window, over the vector loop's.
    speeds: Vec<(Way, f32)>,
}

impl Ranking {
    /// `barred` is a way with a slow window, which is not the fastest whatever it does elsewhere.
    pub(super) fn of(ratios: &Ratios, job: Job, barred: Option<Way>) -> Self {
        let rank = |size| {
            let ways = WAYS.into_iter().filter(|&way| Some(way) != barred);
            let speeds = ways.filter_map(|way| Some((way, ratios.sure_speed(job, way, size)?)));
            SizeRank { size, fastest: Vec::new(), speeds: speeds.collect() }
        };
        let mut ranking = Self { job, ranks: ratios.sizes(job).into_iter().map(rank).collect() };
        for at in 0..ranking.ranks.len() {
            let timed = || ranking.ranks[at].speeds.iter().map(|&(way, _)| way);
            let is_unbeaten = |&way: &Way| !timed().any(|other| ranking.beats(at, other, way));
            ranking.ranks[at].fastest = timed().filter(is_unbeaten).collect();
        }
        ranking
    }

    /// One win among ties may be luck, so it counts only beside another.
    fn beats(&self, at: usize, winner: Way, loser: Way) -> bool {
        let wins = |at: usize| self.ranks.get(at).is_some_and(|rank| rank.outruns(winner, loser));
        wins(at) && (wins(at + 1) || at.checked_sub(1).is_some_and(wins))
    }

    pub(super) fn crossover(&self, way: Way) -> Option<SizeRange> {
        let timed: Vec<_> =
            (0..self.ranks.len()).filter(|&at| self.ranks[at].speed(way).is_some()).collect();
        let first_win = timed.iter().find(|&&at| self.beats(at, way, Way::Vector));
        let end = *first_win.or(timed.last())?;
        let last_loss = timed.iter().rfind(|&&at| at <= end && self.beats(at, Way::Vector, way));
        let start = *last_loss.or(timed.first())?;
        (last_loss != Some(&end))
            .then(|| SizeRange::new(self.ranks[start].size, self.ranks[end].size))
    }

    /// The way that glibc takes for the sizes that a rank stands for.
    pub(crate) fn way_at(&self, strategy: Strategy, rank: &SizeRank) -> Way {
        way_from(self.job, strategy, rank.size)
    }

    /// At how many sizes glibc takes a way that is beaten.
    pub(super) fn misplaced(&self, strategy: Strategy) -> usize {
        self.ranks.iter().filter(|rank| rank.loss(self.way_at(strategy, rank)).is_some()).count()
    }
}

/// glibc's thresholds are exclusive, so a size that equals one goes with the sizes above it.
pub(super) fn way_from(job: Job, strategy: Strategy, size: Size) -> Way {
    job.way(strategy, Size(size.0.saturating_add(1)))
}

impl SizeRank {
    /// How many times slower than the fastest a way is, if it is beaten.
    pub(crate) fn loss(&self, way: Way) -> Option<f32> {
        let best = self.speeds.iter().map(|&(_, speed)| speed).fold(0.0, f32::max);
        self.speed(way).filter(|_| !self.fastest.contains(&way)).map(|speed| best / speed)
    }

    /// Whether a way was timed here, has no window, and is not clearly slower than `other`.
    pub(super) fn holds_up(&self, way: Way, other: Way) -> bool {
        self.speed(way).is_some() && !self.outruns(other, way)
    }

    fn outruns(&self, winner: Way, loser: Way) -> bool {
        self.speed(winner).zip(self.speed(loser)).is_some_and(|(one, other)| one > MARGIN * other)
    }

    fn speed(&self, way: Way) -> Option<f32> {
        self.speeds.iter().find(|&&(own, _)| own == way).map(|&(_, speed)| speed)
    }
}
