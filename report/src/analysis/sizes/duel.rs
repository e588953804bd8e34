//! Would `rep movsb` beat the vector loop?

use super::ladder::{Ladder, Placement};
use crate::names::Routine;
use crate::units::Size;

#[derive(Clone, Debug, PartialEq)]
pub struct Duel {
    /// glibc against itself, rather than the bare instruction against the client's loop.
    pub in_glibc: bool,
    /// By size, ascending.
    pub rows: Vec<DuelRow>,
}

impl Duel {
    pub(crate) fn of(ladder: &Ladder<'_>) -> Self {
        let rows = Self::rows_in_glibc(ladder);
        if rows.is_empty() {
            Self { in_glibc: false, rows: Self::bare_rows(ladder) }
        } else {
            Self { in_glibc: true, rows }
        }
    }

    /// glibc against itself, with `rep movsb` tuned on and off.
    pub(crate) fn rows_in_glibc(ladder: &Ladder<'_>) -> Vec<DuelRow> {
        compare(ladder, &Routine::LIBC_MOVSB, &Routine::LIBC_VECTOR)
    }

    /// The bare instruction against the client's own loop, for machines whose libc cannot be tuned.
    pub(crate) fn bare_rows(ladder: &Ladder<'_>) -> Vec<DuelRow> {
        compare(ladder, &Routine::REP_MOVSB, &Routine::VECTOR)
    }
}

/// The rate with `rep movsb` over the rate without, across the three distances. Above 1, it wins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DuelRow {
    pub size: Size,
    pub worst: f64,
    pub median: f64,
    pub best: f64,
}

impl DuelRow {
    pub fn new(size: Size, worst: f64, median: f64, best: f64) -> Self {
        Self { size, worst, median, best }
    }
}

fn compare(ladder: &Ladder<'_>, with: &Routine, without: &Routine) -> Vec<DuelRow> {
    let row = |size| {
        let ratio = |placement| {
            let movsb = ladder.rate(with, size, placement)?;
            Some(movsb.over(ladder.rate(without, size, placement)?))
        };
        let [aligned, slow, ordinary] = Placement::ALL.map(ratio);
        let mut ratios = [aligned?, slow?, ordinary?];
        ratios.sort_unstable_by(f64::total_cmp);
        let [worst, median, best] = ratios;
        Some(DuelRow { size, worst, median, best })
    };
    ladder.sizes().into_iter().filter_map(row).collect()
}
