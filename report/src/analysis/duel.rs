//! Would `rep movsb` beat the vector loop?

use super::{Ladder, Placement};
use crate::{Routine, Size};

/// The rate with `rep movsb` over the rate without, across the three distances. Above 1, it wins.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DuelRow {
    pub size: Size,
    pub worst: f64,
    pub median: f64,
    pub best: f64,
}

/// glibc against itself, with `rep movsb` tuned on and off.
pub fn duel(ladder: &Ladder<'_>) -> Vec<DuelRow> {
    compare(ladder, &Routine::LIBC_MOVSB, &Routine::LIBC_VECTOR)
}

/// The bare instruction against the client's own loop, for machines whose libc cannot be tuned.
pub fn bare_duel(ladder: &Ladder<'_>) -> Vec<DuelRow> {
    compare(ladder, &Routine::REP_MOVSB, &Routine::VECTOR)
}

fn compare(ladder: &Ladder<'_>, with: &Routine, without: &Routine) -> Vec<DuelRow> {
    let row = |size| {
        let ratio = |placement| {
            let movsb = ladder.rate(with, size, placement)?;
            Some(movsb.over(ladder.rate(without, size, placement)?))
        };
        let [aligned, slow, ordinary] = Placement::ALL.map(ratio);
        let mut ratios = [aligned?, slow?, ordinary?];
        ratios.sort_by(f64::total_cmp);
        let [worst, median, best] = ratios;
        Some(DuelRow { size, worst, median, best })
    };
    ladder.sizes().into_iter().filter_map(row).collect()
}
