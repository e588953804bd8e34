//! The order of samples. Each round visits every case once, in a new random order, so that a
//! burst of noise cannot fall on neighbouring cases, or on one case every time.

use std::io;

use offsetbench_report::analysis::{AFFECTED_FROM, SweepReading};
use offsetbench_report::statistics::undisturbed;
use offsetbench_report::{Distance, Rate, Status};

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

/// An affected sweep under this slowdown clears the threshold by less than sweeps vary.
const NARROW_BELOW: f64 = 1.15 * AFFECTED_FROM;

/// Why a sweep cannot stand alone. A later one is worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    Narrow,
    /// Between the thresholds.
    Borderline,
    Noise,
}

impl Doubt {
    fn about(reading: &SweepReading) -> Option<Self> {
        let slowdown = reading.worst().map_or(1.0, |worst| worst.own_slowdown());
        match reading.status() {
            _ if reading.is_noisy() => Some(Self::Noise),
            Status::Inconclusive => Some(Self::Borderline),
            Status::Affected if slowdown < NARROW_BELOW => Some(Self::Narrow),
            _ => None,
        }
    }
}

/// Measures until the result is beyond doubt, within a bound. `read` gives the reading of each
/// sweep in a result.
///
/// A conclusive result stands once the attempts that agree with it outnumber those that do not;
/// otherwise a machine that is steadily just under a threshold would get several chances to cross
/// it. A narrow one also needs a second attempt that agrees. Noisy attempts have no vote.
pub(super) fn until_sure<T>(
    mut measure: impl FnMut() -> io::Result<T>,
    read: impl Fn(&T) -> Vec<SweepReading>,
) -> io::Result<T> {
    let mut votes: Vec<Vec<Status>> = Vec::new();
    let (mut borderline, mut noisy, mut outvoted) = (None, None, None);
    for _ in 0..ATTEMPTS {
        let result = measure()?;
        let readings = read(&result);
        let doubt = readings.iter().filter_map(Doubt::about).max();
        if doubt == Some(Doubt::Noise) {
            noisy = Some(result);
            continue;
        }
        let statuses: Vec<_> = readings.iter().map(SweepReading::status).collect();
        let agreeing = 1 + votes.iter().filter(|&vote| *vote == statuses).count();
        votes.push(statuses);
        let has_majority = 2 * agreeing > votes.len();
        // With half of all attempts, nothing can outvote it any more.
        let is_unbeatable = 2 * agreeing >= ATTEMPTS;
        match doubt {
            None if has_majority => return Ok(result),
            Some(Doubt::Narrow) if has_majority && agreeing > 1 => return Ok(result),
            Some(Doubt::Borderline) if is_unbeatable => return Ok(result),
            Some(Doubt::Borderline) => borderline = Some(result),
            _ => outvoted = Some(result),
        }
    }
    Ok(borderline.or(noisy).or(outvoted).expect("every attempt is kept in one of them"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A sweep that is clean, plainly affected, narrowly affected, borderline or spoilt by noise.
    fn reading(kind: char) -> SweepReading {
        let rate = |distance: usize| match (kind, distance) {
            ('A', 1..32) => 1000,
            ('a', 1..32) => 9500,
            ('b', 1..32) => 11_000,
            ('n', _) if distance.is_multiple_of(7) => 1000,
            _ => 20_000,
        };
        SweepReading::of(&Vec::from_iter((0..Distance::COUNT).map(rate).map(Rate)), None)
    }

    #[test]
    fn noise_is_discarded_and_a_doubtful_result_needs_a_majority_that_agrees() {
        // The attempts, then the index of the one that stands.
        let cases = [
            ("c", 0),
            ("A", 0),
            ("nnc", 2),
            ("nnnn", 3),
            ("bcc", 2),
            ("bb", 1),
            ("bcb", 2),
            ("bnnc", 0),
            ("aa", 1),
            ("aA", 1),
            ("aba", 2),
            ("abb", 2),
            ("annn", 3),
            // A clean sweep confirms no narrow one.
            ("bcab", 3),
            ("bcan", 0),
            ("acc", 2),
            ("aca", 2),
            ("acnn", 3),
        ];
        for (attempts, stands) in cases {
            let mut left = attempts.char_indices();
            let read = |&(_, kind): &(usize, char)| vec![reading(kind)];
            let (index, _) = until_sure(|| Ok(left.next().unwrap()), read).unwrap();
            assert_eq!((index, left.next()), (stands, None), "{attempts}");
        }
    }
}
