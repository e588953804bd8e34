//! Timings as glibc's string benchmarks write them, for its `compare_strings.py`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use crate::analysis::{Analysis, Placement};
use crate::names::{Routine, Suite, Variant};
use crate::units::{Distance, Rate, Size};

/// One routine's rates by size and distance.
type Timings = BTreeMap<(Size, Distance), Rate>;

/// One of the document's tables.
struct Benchmark {
    name: &'static str,
    /// The script compares the others with the first. The last is libc's.
    routines: &'static [Routine],
    timings: fn(&Analysis<'_>, &Routine) -> Timings,
}

const FUNCTIONS: [Benchmark; 2] = [
    Benchmark {
        name: "memcpy",
        routines: &[Routine::VECTOR, Routine::REP_MOVSB, Routine::LIBC],
        timings: on_the_ladder,
    },
    Benchmark {
        name: "memset",
        routines: &[Routine::VECTOR_FILL, Routine::REP_STOSB, Routine::LIBC_FILL],
        timings: of_fills,
    },
];

/// A column for each routine. Timings are nanoseconds a call. `None` when the run has none of them.
pub fn benchtest_json(analysis: &Analysis<'_>) -> Option<String> {
    document(|function| {
        let column =
            |routine: &Routine| (routine.to_string(), (function.timings)(analysis, routine));
        function.routines.iter().map(column).collect()
    })
}

/// A column for the libc of each run, under that run's name.
pub fn benchtest_json_of_runs(runs: &[(String, Analysis<'_>)]) -> Option<String> {
    document(|function| {
        let column = |(name, analysis): &(String, Analysis<'_>)| {
            Some((name.clone(), (function.timings)(analysis, function.routines.last()?)))
        };
        runs.iter().filter_map(column).collect()
    })
}

fn document(columns_of: impl Fn(&Benchmark) -> Vec<(String, Timings)>) -> Option<String> {
    let mut functions = Map::new();
    for function in &FUNCTIONS {
        let mut columns = columns_of(function);
        columns.retain(|(_, timings)| !timings.is_empty());
        let places: BTreeSet<_> = columns.iter().flat_map(|(_, timings)| timings.keys()).collect();
        let results: Vec<_> = places.into_iter().filter_map(|&at| result(&columns, at)).collect();
        if !results.is_empty() {
            let ifuncs: Vec<_> = columns.iter().map(|(name, _)| name).collect();
            let table =
                json!({"bench-variant": "offsetbench", "ifuncs": ifuncs, "results": results});
            functions.insert(function.name.to_owned(), table);
        }
    }
    let is_empty = functions.is_empty();
    let document = json!({"timing_type": "clock_gettime", "functions": functions});
    (!is_empty).then(|| format!("{document:#}\n"))
}

/// `None` unless every column has a timing here, because the script needs whole rows. Every table
/// has the same attributes, because the script takes one list of them for all.
fn result(columns: &[(String, Timings)], (size, distance): (Size, Distance)) -> Option<Value> {
    let timing = |(_, timings): &(String, Timings)| {
        timings.get(&(size, distance)).map(|&rate| nanoseconds_a_call(size, rate))
    };
    Some(json!({
        "length": size,
        "align1": 0,
        "align2": distance,
        // The client puts each destination above its source.
        "dst > src": 1,
        "timings": columns.iter().map(timing).collect::<Option<Vec<_>>>()?,
    }))
}

/// To hundredths, and never 0, which the script would divide by.
fn nanoseconds_a_call(size: Size, rate: Rate) -> f64 {
    let hundredths = size.0 as f64 * 1e5 / f64::from(rate.0);
    hundredths.round().max(1.0) / 100.0
}

fn on_the_ladder(analysis: &Analysis<'_>, routine: &Routine) -> Timings {
    let ladder = &analysis.ladder;
    let past_threshold = Variant::PAST_THRESHOLD;
    let mut timings = Timings::new();
    for size in ladder.sizes() {
        for placement in Placement::ALL {
            let point_with = |variant| ladder.point(routine, variant, size, placement);
            // libc's slow rungs in its non-temporal loop are what a patch to that loop changes.
            if let Some(point) = point_with(None).or_else(|| point_with(Some(&past_threshold)))
                && let Some(distance) = point.distance
            {
                timings.insert((size, distance), point.rate());
            }
        }
    }
    timings
}

fn of_fills(analysis: &Analysis<'_>, routine: &Routine) -> Timings {
    let fills = analysis.report.points.iter().filter(|point| {
        point.suite == Suite::MEMSET
            && point.routine == *routine
            && point.is_under(&Variant::REPEATED)
    });
    fills.filter_map(|point| Some(((point.size?, Distance::ZERO), point.rate()))).collect()
}
