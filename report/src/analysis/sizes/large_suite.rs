//! The `large-copy` suite: every way to copy and fill, at the sizes of glibc's non-temporal loop.

use std::collections::BTreeMap;

use crate::format::Report;
use crate::names::{Routine, Suite, Variant};
use crate::statistics::median;
use crate::trial::Function;
use crate::units::{Distance, Rate, Size};

/// The median rates of routines that took turns at one size and place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LargeRow {
    pub function: Function,
    /// Whether the destination's pages had never been touched.
    pub fresh: bool,
    pub size: Size,
    /// `None` for a fill.
    pub distance: Option<Distance>,
    pub vector: Rate,
    pub rep: Option<Rate>,
    /// Non-temporal stores, by how many pages the loop takes in turn. A fill takes one.
    pub one_page: Rate,
    pub two_pages: Option<Rate>,
    pub four_pages: Option<Rate>,
}

/// In the order of their fields. Empty for a run without that suite.
pub fn large_rows(report: &Report) -> Vec<LargeRow> {
    let mut rates = BTreeMap::<_, BTreeMap<_, _>>::new();
    for point in report.points.iter().filter(|point| point.suite == Suite::LARGE_COPY) {
        let fresh = point.variant == Some(Variant::FRESH);
        if let Some(size) = point.size
            && (fresh || point.variant.is_none())
            && let Some(rate) = median(&mut point.mb_per_s.clone())
        {
            rates.entry((fresh, size, point.distance)).or_default().insert(&point.routine, rate);
        }
    }
    let mut rows = Vec::new();
    for (function, [vector, rep, one_page]) in [
        (Function::Memcpy, [Routine::VECTOR, Routine::REP_MOVSB, Routine::NON_TEMPORAL]),
        (Function::Memset, [Routine::VECTOR_FILL, Routine::REP_STOSB, Routine::NON_TEMPORAL_FILL]),
    ] {
        for (&(fresh, size, distance), by_routine) in &rates {
            let rate = |routine: &Routine| by_routine.get(routine).copied();
            let (Some(vector), Some(one_page)) = (rate(&vector), rate(&one_page)) else { continue };
            rows.push(LargeRow {
                function,
                fresh,
                size,
                distance,
                vector,
                rep: rate(&rep),
                one_page,
                two_pages: rate(&Routine::NON_TEMPORAL_2_PAGES),
                four_pages: rate(&Routine::NON_TEMPORAL_4_PAGES),
            });
        }
    }
    rows
}
