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

use crate::bench::{Bench, Copier, Mode, TimedCase};

/// Long enough for a loop to reach its pace, and short enough to slip between interruptions.
const TURN_NS: f64 = 50_000.0;
/// Some functions pay a cost in only a few of their calls, so a turn makes at least this many, as
/// long as they take no more than [`LONG_TURN_NS`].
const ENOUGH_CALLS: f64 = 10.0;
const LONG_TURN_NS: f64 = 250_000.0;
/// From this size on, one call is a turn.
const ONE_CALL_FROM: Size = Size::mib(2);

#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub(crate) fewest_rounds: usize,
    /// Further rounds are taken until this is used up.
    pub(crate) time: Duration,
}

/// Times worker 0 as OLD against worker 1 as NEW. `progress` gets the finished fraction and the
/// round.
pub(crate) fn take_rounds(
    bench: &mut impl Bench,
    cases: &[(Function, Case)],
    effort: Effort,
    progress: impl Fn(f64, usize),
) -> io::Result<Vec<Timings>> {
    let began = Instant::now();
    let mut timings = Vec::new();
    for &(function, case) in cases {
        let calls = calls_in_a_turn(bench, function, case)?;
        timings.push(Timings { case, calls, rounds: Vec::new() });
    }

    let mut order = Vec::from_iter(0..cases.len());
    // With time for more rounds than a report can hold, each round takes more pairs instead.
    let mut thoroughness = 1;
    for round in 0..MOST_ROUNDS {
        let round_began = Instant::now();
        if round > 0 {
            bench.restart_workers()?;
        }
        fastrand::shuffle(&mut order);
        for (position, &index) in order.iter().enumerate() {
            let rounds_done = round as f64 + position as f64 / order.len() as f64;
            let time_used = began.elapsed().div_duration_f64(effort.time);
            progress(time_used.min(rounds_done / effort.fewest_rounds as f64), round);

            let (function, case) = cases[index];
            let turns = turns(function, case, timings[index].calls);
            let pairs = thoroughness * pairs_in_a_round(case.size);
            timings[index].rounds.push(median_pair(bench, &turns, pairs, round)?);
        }
        let (took, left) = (round_began.elapsed(), effort.time.saturating_sub(began.elapsed()));
        if round + 1 >= effort.fewest_rounds && left < took / 2 {
            break;
        }
        let share = left / (MOST_ROUNDS - round) as u32;
        thoroughness =
            (share.div_duration_f64(took) * thoroughness as f64).ceil().max(1.0) as usize;
    }
    Ok(timings)
}

/// A turn of OLD, and one of NEW. Each begins with as many untimed calls, because the other side
/// has left the caches in its own state.
fn turns(function: Function, case: Case, calls: u32) -> [TimedCase; 2] {
    let mode = match case.usage {
        Use::Repeat => Mode::Repeated,
        Use::ThenRead => Mode::ThenRead,
        Use::Fresh => Mode::Fresh,
    };
    [0, 1].map(|worker| TimedCase {
        mode,
        calls: Some(calls as usize),
        warm_up: true,
        ..TimedCase::new(Copier::in_worker(function, worker), case.size, case.distance)
    })
}

/// Both sides make the same number of calls, which suits the mean of their speeds.
fn calls_in_a_turn(bench: &mut impl Bench, function: Function, case: Case) -> io::Result<u32> {
    if case.size >= ONE_CALL_FROM {
        return Ok(1);
    }
    let probe_calls = (Size::kib(16).0 / case.size.0).clamp(1, 16) as u32;
    let mut product = 1.0;
    for turn in turns(function, case, probe_calls) {
        let fastest = bench.time(&turn, 0)?.min(bench.time(&turn, 0)?);
        product *= fastest as f64 / f64::from(probe_calls);
    }
    let call_ns = product.sqrt();
    let enough = ENOUGH_CALLS.min(LONG_TURN_NS / call_ns);
    Ok((TURN_NS / call_ns).max(enough).ceil() as u32)
}

fn pairs_in_a_round(size: Size) -> usize {
    if size <= Size::mib(4) { 3 } else { 1 }
}

/// The times of OLD and NEW in the pair of turns that has the median ratio.
fn median_pair(
    bench: &mut impl Bench,
    turns: &[TimedCase; 2],
    pairs: usize,
    round: usize,
) -> io::Result<[u64; 2]> {
    let mut taken = Vec::new();
    // The median of an even number would lean to one side.
    for pair in 0..(pairs | 1) {
        let first = (round + pair) % 2;
        let mut times = [0; 2];
        for side in [first, 1 - first] {
            times[side] = bench.time(&turns[side], round)?;
        }
        taken.push(times);
    }
    let ratio = |&[old, new]: &[u64; 2]| old as f64 / new as f64;
    Ok(median_by(&mut taken, |a, b| ratio(a).total_cmp(&ratio(b))).expect("a pair was taken"))
}
