//! The evidence on the second window.

use std::collections::BTreeMap;

use super::table::{Cell, Table};
use crate::analysis::{CLEAN_UP_TO, Confirmation, LoopRow};

/// What libc did at a real size, and under which threshold.
pub fn confirmation_sentence(confirmation: &Confirmation) -> String {
    let Confirmation { size, threshold_lowered, inside, outside } = *confirmation;
    let outcome = if outside.over(inside) > CLEAN_UP_TO { "Confirmed" } else { "Not confirmed" };
    let threshold = if threshold_lowered {
        "with the non-temporal threshold lowered, because this libc's own lies above that"
    } else {
        "under this libc's own threshold"
    };
    format!(
        "{outcome} at {size}, {threshold}: memcpy ran at {inside} GB/s inside the window and \
         {outside} outside it."
    )
}

/// GB/s of the client's own non-temporal loops, by how many pages they interleave.
pub fn loop_table(loops: &[LoopRow]) -> Table {
    let mut rates = BTreeMap::<_, BTreeMap<_, _>>::new();
    for row in loops {
        rates.entry((row.size, row.distance)).or_default().insert(row.pages, row.rate);
    }
    let rows = rates.into_iter().map(|((size, distance), by_pages)| {
        let mut row = vec![Cell::text(size), Cell::number(Some(distance))];
        row.extend([1, 2, 4].map(|pages| Cell::number(by_pages.get(&pages))));
        row
    });
    Table::new(&["size", "distance", "1 page", "2 pages", "4 pages"], rows)
}
