//! The shapes of the figures that charts are drawn from.

use offsetbench_report::analysis;
use offsetbench_report::{Size, Window};

use crate::derive::Rung;

/// A median ratio from here on counts as a win, beyond what noise gives.
const WINS_FROM: f32 = 1.05;

/// For each distance, the level of several machines: see [`crate::derive::share_of_usual`].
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

pub(crate) struct LadderCurve {
    pub(crate) rungs: Vec<Rung>,
    /// The libc thresholds that most of the machines share.
    pub(crate) thresholds: Vec<(String, Size)>,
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
