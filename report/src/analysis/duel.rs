//! glibc against itself: would `rep movsb` beat its vector loop?

use super::{Ladder, Placement};
use crate::{Routine, Size};

/// glibc with `rep movsb` over glibc without, across the three distances. Above 1, it wins.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DuelRow {
    pub size: Size,
    pub worst: f64,
    pub median: f64,
    pub best: f64,
}

pub fn duel(ladder: &Ladder<'_>) -> Vec<DuelRow> {
    let row = |size| {
        let ratio = |placement| {
            let movsb = ladder.rate(&Routine::LIBC_MOVSB, size, placement)?;
            Some(movsb.over(ladder.rate(&Routine::LIBC_VECTOR, size, placement)?))
        };
        let [aligned, slow, ordinary] = Placement::ALL.map(ratio);
        let mut ratios = [aligned?, slow?, ordinary?];
        ratios.sort_by(f64::total_cmp);
        let [worst, median, best] = ratios;
        Some(DuelRow { size, worst, median, best })
    };
    ladder.sizes().into_iter().filter_map(row).collect()
}
