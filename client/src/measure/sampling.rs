//! The order of samples. Each round visits every case once, in a new random order, so that a
//! burst of noise cannot fall on neighbouring cases, or on one case every time.

use std::io;

use offsetbench_report::analysis::undisturbed;
use offsetbench_report::{Distance, Rate};

pub(super) const ROUNDS: usize = 9;
/// How often a doubtful measurement is taken before it stands.
pub(super) const ATTEMPTS: usize = 4;

/// The samples of each case. `sample` gets a case and the round.
pub(super) fn interleave<C>(
    cases: &[C],
    rounds: usize,
    mut sample: impl FnMut(&C, usize) -> io::Result<Rate>,
) -> io::Result<Vec<Vec<Rate>>> {
    let mut samples = vec![Vec::new(); cases.len()];
    in_rounds(cases.len(), rounds, |case, round| {
        samples[case].push(sample(&cases[case], round)?);
        Ok(())
    })?;
    Ok(samples)
}

/// A sweep for each routine. At each distance the routines take turns, so their rates compare.
pub(super) fn sweep<R>(
    routines: &[R],
    mut sample: impl FnMut(&R, Distance, usize) -> io::Result<Rate>,
) -> io::Result<Vec<Vec<Rate>>> {
    let mut samples = vec![vec![[Rate(1); ROUNDS]; Distance::COUNT]; routines.len()];
    in_rounds(Distance::COUNT, ROUNDS, |distance, round| {
        for (routine, samples) in routines.iter().zip(&mut samples) {
            samples[distance][round] = sample(routine, Distance::wrapping(distance as i64), round)?;
        }
        Ok(())
    })?;
    let settle = |mut rounds: [Rate; ROUNDS]| undisturbed(&mut rounds);
    Ok(samples.into_iter().map(|sweep| sweep.into_iter().filter_map(settle).collect()).collect())
}

fn in_rounds(
    cases: usize,
    rounds: usize,
    mut visit: impl FnMut(usize, usize) -> io::Result<()>,
) -> io::Result<()> {
    let mut order: Vec<_> = (0..cases).collect();
    for round in 0..rounds {
        fastrand::shuffle(&mut order);
        order.iter().try_for_each(|&case| visit(case, round))?;
    }
    Ok(())
}

/// Measures until the result is beyond doubt, within a bound.
pub(super) fn until_sure<T>(
    mut measure: impl FnMut() -> io::Result<T>,
    is_doubtful: impl Fn(&T) -> bool,
) -> io::Result<T> {
    for _ in 1..ATTEMPTS {
        let result = measure()?;
        if !is_doubtful(&result) {
            return Ok(result);
        }
    }
    measure()
}
