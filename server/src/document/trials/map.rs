//! A trial's cases as a map of size by distance.

use std::collections::BTreeMap;

use offsetbench_report::analysis::WINNING_MARGIN;
use offsetbench_report::trial::{Case, Change, Function, SAME_WITHIN, Use, speed_words};

use crate::cohort::{PooledCase, Share};
use crate::document::model::{Block, MapCell, RatioMap};

pub(super) fn key() -> Block {
    Block::Caption(format!(
        "A figure is NEW's speed over OLD's, so NEW is faster above 1. \"=\" is the same to within \
         {:.0}%. \"?\" is unclear: too noisy to tell, which does not mean that nothing changed. \
         \"*\" marks a case in which some machines found another change.",
        (SAME_WITHIN - 1.0) * 100.0
    ))
}

pub(super) fn map(
    title: String,
    function: Function,
    mut cells: BTreeMap<Case, MapCell>,
    is_open: bool,
) -> Block {
    let mut sizes: Vec<_> = cells.keys().map(|case| case.size).collect();
    sizes.dedup();
    let distances = function.distances();
    let mut rows = Vec::new();
    for size in sizes {
        let cases = Use::ALL.into_iter().flat_map(|usage| {
            distances.iter().map(move |&distance| Case { size, distance, usage })
        });
        rows.push((size, cases.map(|case| cells.remove(&case).unwrap_or_default()).collect()));
    }
    Block::Map(RatioMap { title, is_open, distances, rows })
}

pub(super) fn cell(change: Change, ratio: f64, hint: String) -> MapCell {
    let is_large = ratio.max(ratio.recip()) > WINNING_MARGIN;
    let (text, class) = match change {
        Change::Faster => (figure(ratio), if is_large { "gain large" } else { "gain" }),
        Change::Slower => (figure(ratio), if is_large { "loss large" } else { "loss" }),
        Change::Same => ("=".into(), ""),
        Change::Unclear => ("?".into(), ""),
    };
    MapCell { text, class, hint }
}

pub(super) fn pooled_cell(pooled: &PooledCase) -> MapCell {
    let said = |result: &Share<Change>| match result.value {
        Change::Faster | Change::Slower => {
            format!("{} on {}", speed_words(result.ratio()), result.support)
        }
        Change::Same | Change::Unclear => format!("{} on {}", result.value.key(), result.support),
    };
    let hint = Vec::from_iter(pooled.claim.shares.iter().map(said)).join("; ");
    let Some(leader) = pooled.claim.leader() else {
        return MapCell { text: "mixed".into(), class: "split", hint };
    };
    let mut cell = cell(leader.value, leader.ratio(), hint);
    let dissents = |other: &Share<Change>| ![leader.value, Change::Unclear].contains(&other.value);
    if pooled.claim.shares.iter().any(dissents) {
        cell.text.push('*');
    }
    cell
}

fn figure(ratio: f64) -> String {
    if ratio < 10.0 { format!("{ratio:.2}") } else { format!("{ratio:.1}") }
}
