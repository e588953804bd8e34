//! Times the command with and without each cure, unsampled.

use std::ops::RangeInclusive;
use std::process::ExitStatus;
use std::time::Duration;

use offsetbench_report::statistics::median_of;

use super::accounts::Estimate;
use super::checker::Checker;
use super::cure::{Cure, Environment};
use super::findings::CheckFindings;
use super::program::Program;
use super::refusal::Refusal;
use super::timed_cure::{Gain, TimedCure};

/// Each round runs the command once as it is, and once under each cure.
pub const ROUNDS: usize = 5;
/// The fewest and the most runs that verifying takes: for a tunable, and for two allocators beside it.
pub const EXTRA_RUNS: RangeInclusive<usize> = ROUNDS * 2..=ROUNDS * 4 + 2;

pub enum Unverified {
    /// The command ended in another way than before in the same environment.
    Unrepeatable(ExitStatus),
    /// By a signal such as Ctrl-C's.
    Interrupted,
    Refused(Refusal),
}

impl From<std::io::Error> for Unverified {
    fn from(error: std::io::Error) -> Self {
        Self::Refused(Refusal::of_starting(error))
    }
}

/// How many more times `verify` will run the command.
pub fn runs_to_verify(cures: &[Cure]) -> usize {
    ROUNDS * (cures.len() + 1) + cures.iter().filter(|cure| cure.changes_allocator).count()
}

/// Tries each cure of `findings`, and adds what came of it to them.
pub fn verify(
    checker: &mut Checker,
    program: &Program,
    expected: ExitStatus,
    findings: &mut CheckFindings,
) -> Result<(), Unverified> {
    // Whatever goes wrong from here on, nothing has been proven.
    findings.cure = None;
    let mut plain = RunTimes::under(Environment::new());
    let mut cured: Vec<_> =
        findings.cures.iter().map(|cure| RunTimes::under(cure.environment.clone())).collect();
    for round in 0..ROUNDS {
        let mut order: Vec<_> = [&mut plain].into_iter().chain(&mut cured).collect();
        // Neither side always runs on the caches that the other has warmed.
        if round % 2 == 1 {
            order.reverse();
        }
        for timings in order.into_iter().filter(|timings| timings.odd_end.is_none()) {
            let command = program.again(&timings.environment)?;
            let (time, status) = checker.time(command)?.ok_or(Unverified::Interrupted)?;
            timings.times.push(time);
            timings.odd_end = (status != expected).then_some(status);
        }
        if let Some(status) = plain.odd_end {
            return Err(Unverified::Unrepeatable(status));
        }
    }

    let mut trials = Vec::new();
    for (cure, RunTimes { environment, times, odd_end }) in findings.cures.iter().zip(cured) {
        let odd_end = odd_end.map(|status| status.to_string());
        let mut trial = TimedCure { environment, gain: None, in_window: None, odd_end };
        if trial.odd_end.is_none() {
            trial.gain = Some(gain(&plain.times, &times));
            trial.in_window = share_under(cure, checker, program, expected)?;
        }
        trials.push(trial);
    }
    conclude(findings, trials);
    Ok(())
}

pub(super) fn conclude(findings: &mut CheckFindings, trials: Vec<TimedCure>) {
    let timed = || trials.iter().filter_map(|trial| Some((trial, trial.gain?)));
    let by_median = |(_, a): &(_, Gain), (_, b): &(_, Gain)| a.median.total_cmp(&b.median);
    let proven = timed().filter(|(_, gain)| gain.is_proven()).max_by(by_median);
    let best = proven.or_else(|| timed().max_by(by_median));
    findings.verified_speedup = best.map(|(_, gain)| gain.median);
    findings.cure = proven.map(|(trial, _)| trial.environment.clone());
    findings.trials = trials;
}

/// An allocator changes more than the distance, so a gain alone does not show that it cured this.
fn share_under(
    cure: &Cure,
    checker: &mut Checker,
    program: &Program,
    expected: ExitStatus,
) -> Result<Option<Estimate>, Unverified> {
    if !cure.changes_allocator {
        return Ok(None);
    }
    let command = program.again(&cure.environment)?;
    let (findings, status) =
        checker.run_of(program, command, || ()).map_err(Unverified::Refused)?;
    if status != expected {
        return Err(Unverified::Unrepeatable(status));
    }
    Ok(Some(findings.in_window))
}

struct RunTimes {
    environment: Environment,
    times: Vec<Duration>,
    odd_end: Option<ExitStatus>,
}

impl RunTimes {
    fn under(environment: Environment) -> Self {
        Self { environment, times: Vec::new(), odd_end: None }
    }
}

fn gain(without: &[Duration], with: &[Duration]) -> Gain {
    let gains = || without.iter().zip(with).map(|(&without, &with)| without.div_duration_f64(with));
    Gain {
        median: median_of(gains()).unwrap_or(1.0),
        lowest: gains().fold(f64::INFINITY, f64::min),
        highest: gains().fold(0.0, f64::max),
    }
}
