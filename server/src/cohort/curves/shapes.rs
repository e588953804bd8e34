//! The shapes of the figures that charts are drawn from.

use offsetbench_report::analysis::{self, Placement};
use offsetbench_report::{Rate, Routine, Size, Window};

/// The level of a sweep's own median.
const USUAL_LEVEL: f64 = 200.0;
const LEVELS_PER_DOUBLING: f64 = 24.0;
/// A median ratio from here on counts as a win, beyond what noise gives.
const WINS_FROM: f32 = 1.05;

/// A rate in one byte, from its share of its sweep's median.
pub(crate) fn level_of(share: f64) -> u8 {
    (USUAL_LEVEL + 0.5 + LEVELS_PER_DOUBLING * share.log2()) as u8
}

/// The rate that a level stands for, as a share of its sweep's median.
pub(crate) fn share_of_usual(level: u8) -> f64 {
    ((f64::from(level) - USUAL_LEVEL) / LEVELS_PER_DOUBLING).exp2()
}

/// For each distance, the level of several machines: see [`share_of_usual`].
pub(crate) struct Band {
    /// The 10th percentile.
    pub(crate) low: Vec<u8>,
    pub(crate) median: Vec<u8>,
    /// The 90th percentile.
    pub(crate) high: Vec<u8>,
    /// Those that most of the machines share, as are the shoulders.
    pub(crate) windows: Vec<Window>,
    pub(crate) shoulders: Vec<Window>,
}

/// One line of the chart of rates by size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LadderLine {
    MovsbSlow,
    VectorSlow,
    LibcSlow,
    MovsbOrdinary,
    LibcOrdinary,
}

impl LadderLine {
    pub(crate) const ALL: [Self; 5] = [
        Self::MovsbSlow,
        Self::VectorSlow,
        Self::LibcSlow,
        Self::MovsbOrdinary,
        Self::LibcOrdinary,
    ];

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::MovsbSlow => "rep movsb, slow distance",
            Self::VectorSlow => "vector, slow distance",
            Self::LibcSlow => "libc, slow distance",
            Self::MovsbOrdinary => "rep movsb, ordinary",
            Self::LibcOrdinary => "libc, ordinary",
        }
    }

    pub(crate) fn routine(self) -> Routine {
        match self {
            Self::MovsbSlow | Self::MovsbOrdinary => Routine::REP_MOVSB,
            Self::VectorSlow => Routine::VECTOR,
            Self::LibcSlow | Self::LibcOrdinary => Routine::LIBC,
        }
    }

    pub(crate) fn placement(self) -> Placement {
        match self {
            Self::MovsbSlow | Self::VectorSlow | Self::LibcSlow => Placement::Slow,
            Self::MovsbOrdinary | Self::LibcOrdinary => Placement::Ordinary,
        }
    }
}

pub(crate) struct LadderCurve {
    pub(crate) rungs: Vec<LadderPoint>,
    /// The libc thresholds that most of the machines share.
    pub(crate) thresholds: Vec<(String, Size)>,
}

/// The rates at one size.
pub(crate) struct LadderPoint {
    pub(crate) size: Size,
    pub(super) rates: Vec<(LadderLine, Rate)>,
}

impl LadderPoint {
    pub(crate) fn rate(&self, wanted: LadderLine) -> Option<Rate> {
        self.rates.iter().find(|(line, _)| *line == wanted).map(|(_, rate)| *rate)
    }

    /// How much of its ordinary rate libc keeps at the slow distance.
    pub(crate) fn share_kept(&self) -> Option<f64> {
        Some(self.rate(LadderLine::LibcSlow)?.over(self.rate(LadderLine::LibcOrdinary)?))
    }
}

/// `rep movsb` against the vector loop, by size.
pub(crate) struct DuelCurve {
    /// glibc against itself, rather than the bare instruction against the client's loop.
    pub(crate) in_glibc: bool,
    pub(crate) rows: Vec<DuelPoint>,
    /// How many sizes too few networks timed.
    pub(crate) left_out: usize,
}

/// Ratios over three distances. Above 1, `rep movsb` wins.
#[derive(Clone, Copy)]
pub(crate) struct DuelPoint {
    pub(crate) size: Size,
    pub(crate) worst: f32,
    pub(crate) median: f32,
    pub(crate) best: f32,
    /// How many machines timed this size, each from another network.
    pub(crate) machines: usize,
}

impl DuelCurve {
    /// One run's duel, at the sizes that all runs share.
    pub(crate) fn of(duel: &analysis::Duel) -> Self {
        let rows = duel.rows.iter().filter(|row| row.size.bytes().is_power_of_two());
        let rows = rows.map(|row| DuelPoint {
            size: row.size,
            worst: row.worst as f32,
            median: row.median as f32,
            best: row.best as f32,
            machines: 1,
        });
        Self { in_glibc: duel.in_glibc, rows: rows.collect(), left_out: 0 }
    }

    /// Each stretch of adjacent sizes at which `rep movsb` wins in the median.
    pub(crate) fn wins(&self) -> impl Iterator<Item = &[DuelPoint]> {
        self.rows.split(|row| row.median < WINS_FROM).filter(|stretch| !stretch.is_empty())
    }

    /// The size with the highest median.
    pub(crate) fn best(&self) -> Option<&DuelPoint> {
        self.rows.iter().max_by(|one, other| one.median.total_cmp(&other.median))
    }

    /// The size with the lowest worst case.
    pub(crate) fn worst(&self) -> Option<&DuelPoint> {
        self.rows.iter().min_by(|one, other| one.worst.total_cmp(&other.worst))
    }
}

/// A figure that no verdict rests on.
pub(crate) struct SuiteFigure {
    pub(crate) unit: String,
    pub(crate) label: String,
    pub(crate) value: f64,
    /// How many machines reported it, each from another network.
    pub(crate) machines: usize,
}
