//! The rules and limits of a report that its types do not express.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::error::{ReportError, invalid};
use crate::facts::CpuidLeaf;
use crate::format::{FORMAT, Report};
use crate::limits;
use crate::trial::{FEWEST_ROUNDS, Loop, SIZES, Side, Timings, Trial, Tunables};
use crate::units::{Distance, Rate, Size};

pub(super) fn validate(report: &Report) -> Result<(), ReportError> {
    check_format(report.format.into())?;
    if report.id.is_nil() {
        return Err(invalid("id", "must be a random UUID"));
    }
    if !(1970..=9999).contains(&report.measured_on.year()) {
        return Err(invalid("measured_on", "must be a date from 1970 on"));
    }
    if report.client.method == 0 {
        return Err(invalid("client.method", "must be at least 1"));
    }
    check_count("cpu.cpuid", report.cpu.cpuid.len(), limits::CPUID_LEAVES)?;
    check_count("sweeps", report.sweeps.len(), limits::SWEEPS)?;
    check_count("points", report.points.len(), limits::POINTS)?;
    check_count("counters", report.counters.len(), limits::COUNTERS)?;
    check_count("skipped", report.skipped.len(), limits::SKIPPED)?;
    check_cpuid(&report.cpu.cpuid)?;
    if report.sweeps.is_empty() && report.points.is_empty() && report.skipped.is_empty() {
        return Err(invalid("sweeps", "the report has no sweeps and no points"));
    }
    for (index, sweep) in report.sweeps.iter().enumerate() {
        let entry = PlaceInList { list: "sweeps", index };
        entry.check_size(sweep.size)?;
        entry.check_rates(&sweep.mb_per_s, Distance::COUNT..=Distance::COUNT)?;
    }
    for (index, point) in report.points.iter().enumerate() {
        let entry = PlaceInList { list: "points", index };
        entry.check_size(point.size)?;
        entry.check_rates(&point.mb_per_s, 1..=limits::SAMPLES)?;
    }
    if let Some(trial) = &report.trial {
        check_sides(trial)?;
        check_cases(trial)?;
    }
    Ok(())
}

fn check_sides(trial: &Trial) -> Result<(), ReportError> {
    let function = trial.matchup.function;
    let mut settings = Vec::new();
    for (field, side) in [("old", &trial.matchup.old), ("new", &trial.matchup.new)] {
        match side {
            Side::Loop { name } if !Loop::all_for(function).contains(name) => {
                let problem = format!("{side} is no loop for {}", function.name());
                return Err(invalid(format!("trial.matchup.{field}"), problem));
            }
            Side::Libc { tunables: Some(tunables) } => settings.extend(tunables.settings()),
            _ => {}
        }
    }
    let mut ignored = trial.ignored_tunables.iter().flat_map(Tunables::settings);
    if ignored.any(|setting| !settings.contains(&setting)) {
        return Err(invalid("trial.ignored_tunables", "names a tunable that neither side has"));
    }
    Ok(())
}

/// The lists of sizes and distances bound the number of cases, since none may repeat.
fn check_cases(trial: &Trial) -> Result<(), ReportError> {
    if trial.timings.is_empty() {
        return Err(invalid("trial.timings", "a trial needs at least one case"));
    }
    let distances = trial.matchup.function.distances();
    let mut seen = HashSet::new();
    for (index, Timings { case, calls, rounds }) in trial.timings.iter().enumerate() {
        let entry = PlaceInList { list: "trial.timings", index };
        if !SIZES.contains(&case.size) || !distances.contains(&case.distance) {
            return Err(entry.invalid("case", "has a size or a distance that no trial times"));
        }
        if !seen.insert(case) {
            return Err(entry.invalid("case", "repeats an earlier case"));
        }
        if *calls == 0 {
            return Err(entry.invalid("calls", "must be at least 1"));
        }
        if !(FEWEST_ROUNDS..=limits::SAMPLES).contains(&rounds.len()) {
            let (count, most) = (rounds.len(), limits::SAMPLES);
            let problem = format!("has {count} entries; it needs {FEWEST_ROUNDS} to {most}");
            return Err(entry.invalid("rounds", problem));
        }
        if rounds.as_flattened().contains(&0) {
            return Err(entry.invalid("rounds", "a time must be at least 1"));
        }
    }
    Ok(())
}

pub(super) fn check_format(format: u64) -> Result<(), ReportError> {
    if format == u64::from(FORMAT) {
        return Ok(());
    }
    Err(invalid("format", format!("is {format}, but this version reads only format {FORMAT}")))
}

fn check_count(field: &str, count: usize, limit: usize) -> Result<(), ReportError> {
    if count > limit {
        return Err(invalid(field, format!("has {count} entries; the limit is {limit}")));
    }
    Ok(())
}

fn check_cpuid(leaves: &[CpuidLeaf]) -> Result<(), ReportError> {
    let mut seen = HashSet::new();
    for (index, entry) in leaves.iter().enumerate() {
        if !seen.insert((entry.leaf, entry.subleaf)) {
            let field = format!("cpu.cpuid[{index}]");
            return Err(invalid(field, "repeats an earlier leaf and subleaf"));
        }
    }
    if !seen.contains(&(1, 0)) {
        return Err(invalid("cpu.cpuid", "lacks leaf 1, the CPU's signature"));
    }
    Ok(())
}

/// Where a sweep, a point or a case stands in the report.
struct PlaceInList {
    list: &'static str,
    index: usize,
}

impl PlaceInList {
    fn invalid(&self, field: &str, problem: impl Into<String>) -> ReportError {
        invalid(format!("{}[{}].{field}", self.list, self.index), problem)
    }

    fn check_size(&self, size: Option<Size>) -> Result<(), ReportError> {
        if size.is_some_and(|size| !(1..=limits::COPY_BYTES).contains(&size.0)) {
            return Err(self.invalid("size", format!("must be from 1 to {}", limits::COPY_BYTES)));
        }
        Ok(())
    }

    fn check_rates(&self, rates: &[Rate], count: RangeInclusive<usize>) -> Result<(), ReportError> {
        if !count.contains(&rates.len()) {
            let (fewest, most) = count.into_inner();
            let wanted =
                if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
            let problem = format!("has {} rates; it needs {wanted}", rates.len());
            return Err(self.invalid("mb_per_s", problem));
        }
        match rates.iter().position(|&rate| rate == Rate(0)) {
            Some(index) => {
                Err(self.invalid(&format!("mb_per_s[{index}]"), "a rate must be at least 1"))
            }
            None => Ok(()),
        }
    }
}
