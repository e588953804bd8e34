//! The order of a trial's turns.
//!
//! A machine's speed drifts, so only two turns that follow each other at once are compared. A
//! process's speed also depends on where its code and its pages happen to lie. So each round starts
//! both sides again on new pages, and gives each case one pair of times.

use std::io;
use std::time::{Duration, Instant};

use offsetbench_report::Size;
use offsetbench_report::limits::SAMPLES as MOST_ROUNDS;
use offsetbench_report::statistics::median_by;
use offsetbench_report::trial::{Case, Function, Timings, Use};

use crate::bench::{Bench, Copier, TimedCase};

/// Long enough for a loop to reach its pace, and short enough to slip between interruptions.
const TURN_NS: f64 = 50_000.0;
/// Some functions pay a cost in only a few of their calls, so a turn makes at least this many, as
/// long as they take no more than [`LONG_TURN_NS`].
const ENOUGH_CALLS: f64 = 10.0;
const LONG_TURN_NS: f64 = 250_000.0;
/// From this size on, one call is a turn.
const ONE_CALL_FROM: Size = Size::mib(2);
/// Page faults come in batches, so a turn into fresh pages must span several.
const FRESH_TURN_NS: f64 = 200_000.0;
/// However little time is given, a trial takes this many rounds.
const FEWEST_ROUNDS: usize = 6;

/// Times worker 0 as OLD against worker 1 as NEW, until `time` is used up. `progress` gets the
/// finished fraction and the round.
pub(super) fn take_rounds(
    bench: &mut impl Bench,
    function: Function,
    cases: &[Case],
    time: Duration,
    progress: impl Fn(f64, usize),
) -> io::Result<Vec<Timings>> {
    let began = Instant::now();
    let mut timings = empty_timings(bench, function, cases)?;
    // With time for more rounds than a report can hold, each round takes more pairs instead.
    let mut thoroughness = 1;
    for round in 0..MOST_ROUNDS {
        let round_began = Instant::now();
        fastrand::shuffle(&mut timings);
        for (position, Timings { case, calls, rounds }) in timings.iter_mut().enumerate() {
            let rounds_done = round as f64 + position as f64 / cases.len() as f64;
            let time_used = began.elapsed().div_duration_f64(time);
            progress(time_used.min(rounds_done / FEWEST_ROUNDS as f64), round);

            let pairs = thoroughness * pairs_in_a_round(*case, round);
            // Untimed calls come first, because the other side has left the caches in its own state.
            let turn = TimedCase { warm_up: true, ..turn(function, *case, *calls) };
            let first = rounds.len() % 2;
            rounds.extend(median_pair(bench, &turn, first, pairs, round)?);
        }
        let (took, left) = (round_began.elapsed(), time.saturating_sub(began.elapsed()));
        if round + 1 >= FEWEST_ROUNDS && left < took {
            break;
        }
        let share = (left / (MOST_ROUNDS - round) as u32).div_duration_f64(took);
        thoroughness = (share * thoroughness as f64).ceil().max(1.0) as usize;
        bench.restart_workers()?;
    }
    timings.sort_by_key(|timings| timings.case);
    Ok(timings)
}

/// For a run, which cannot spend seconds on it: one pair of turns a round, in the same processes.
pub(crate) fn take_brief_rounds(
    bench: &mut impl Bench,
    function: Function,
    cases: &[Case],
    rounds: usize,
) -> io::Result<Vec<Timings>> {
    let mut all = empty_timings(bench, function, cases)?;
    for round in 0..rounds {
        for timings in &mut all {
            let turn = turn(function, timings.case, timings.calls);
            timings.rounds.extend(median_pair(bench, &turn, round % 2, 1, round)?);
        }
    }
    Ok(all)
}

fn empty_timings(
    bench: &mut impl Bench,
    function: Function,
    cases: &[Case],
) -> io::Result<Vec<Timings>> {
    let empty = |&case| {
        Ok(Timings { case, calls: calls_in_a_turn(bench, function, case)?, rounds: Vec::new() })
    };
    cases.iter().map(empty).collect()
}

fn turn(function: Function, case: Case, calls: u32) -> TimedCase {
    TimedCase {
        usage: case.usage,
        calls: Some(calls as usize),
        ..TimedCase::new(Copier::of_libc(function), case.size, case.distance)
    }
}

/// Both sides make the same number of calls, which suits the mean of their speeds.
fn calls_in_a_turn(bench: &mut impl Bench, function: Function, case: Case) -> io::Result<u32> {
    if case.size >= ONE_CALL_FROM {
        return Ok(1);
    }
    let probe_calls = (Size::kib(16).0 / case.size.0).clamp(1, 16) as u32;
    let mut product = 1.0;
    let probe = turn(function, case, probe_calls);
    for side in [0, 1] {
        let fastest = bench.worker_turn(side, &probe, 0)?.min(bench.worker_turn(side, &probe, 0)?);
        product *= fastest as f64 / f64::from(probe_calls);
    }
    let call_ns = product.sqrt();
    let enough = ENOUGH_CALLS.min(LONG_TURN_NS / call_ns);
    let turn_ns = if case.usage == Use::Fresh { FRESH_TURN_NS } else { TURN_NS };
    Ok((turn_ns / call_ns).max(enough).ceil() as u32)
}

/// Where the buffers fit in a cache, the first pair finds it cold, and two more outvote it. Large
/// calls into fresh pages are the slowest and the steadiest, so they sit out every other round.
fn pairs_in_a_round(case: Case, round: usize) -> usize {
    match case.usage {
        Use::Fresh if case.size >= ONE_CALL_FROM => usize::from(round.is_multiple_of(2)),
        _ if case.size > Size::mib(16) => 1,
        _ => 3,
    }
}

/// The times of OLD and NEW in the pair of turns that has the median ratio. The sides alternate
/// strictly, since a process that gets two turns in a row is faster in the second.
fn median_pair(
    bench: &mut impl Bench,
    turn: &TimedCase,
    first: usize,
    pairs: usize,
    round: usize,
) -> io::Result<Option<[u64; 2]>> {
    let mut taken = Vec::new();
    for _ in 0..pairs {
        let mut times = [0; 2];
        for side in [first, 1 - first] {
            times[side] = bench.worker_turn(side, turn, round)?;
        }
        taken.push(times);
    }
    // Of an even number, the upper median would always favour one side, so that alternates too.
    let ratio = |times: &[u64; 2]| times[first] as f64 / times[1 - first] as f64;
    Ok(median_by(&mut taken, |a, b| ratio(a).total_cmp(&ratio(b))))
}
