//! Everything that is read from one report.

use super::cures::cure::Cure;
use super::cures::in_force::InForce;
use super::cures::tuning::tuning;
use super::ladder::Ladder;
use super::plausibility::Exclusion;
use super::sweeps::judged::JudgedSweep;
use super::thresholds::advice::Evidence;
use super::thresholds::crossovers::Crossovers;
use super::verdicts::large_copy::LargeCopy;
use super::verdicts::{judge, judge_libc};
use crate::cpu::Cpu;
use crate::format::Report;
use crate::glibc::Strategy;
use crate::thresholds::Thresholds;
use crate::tuning::Tuning;
use crate::verdict::{Verdict, Verdicts};

/// A report, read once. Build one and pass it on: reading the sweeps is the costly part.
#[derive(Clone, Debug)]
pub struct Analysis<'a> {
    pub report: &'a Report,
    pub cpu: Cpu,
    /// `rep movsb`, against the vector loop.
    pub cpu_sweep: Option<JudgedSweep<'a>>,
    /// `read()` from the page cache.
    pub kernel_sweep: Option<JudgedSweep<'a>>,
    pub ladder: Ladder<'a>,
    pub verdicts: Verdicts,
    /// `write()` is judged for the advice alone, so the summary leaves this out.
    pub(crate) write: Verdict,
    pub large_copy: LargeCopy<'a>,
    /// The line to advise: the one that was seen to cure the most.
    pub cure: Option<Cure>,
    pub in_force: InForce,
    /// The line for all of the advice, the cure included.
    pub tuning: Option<Tuning>,
    pub crossovers: Crossovers,
    pub thresholds: Thresholds,
    /// Why the run must stay out of the counts, if it must.
    pub exclusion: Option<Exclusion>,
}

impl<'a> Analysis<'a> {
    pub fn of(report: &'a Report) -> Self {
        let cpu = Cpu::decode(&report.cpu);
        let cpu_sweep = JudgedSweep::of_cpu(report);
        let kernel_sweep = JudgedSweep::of_kernel(report);
        let cpu_reading = cpu_sweep.as_ref().map(|sweep| &sweep.reading);
        let ladder = Ladder::with_sweep(report, cpu_reading);
        let (large_copy_verdict, large_copy) = LargeCopy::judged(report, &ladder);
        let verdicts = Verdicts::new(
            judge::cpu(report, cpu_sweep.as_ref()),
            judge_libc::libc(report, cpu_reading, &ladder),
            judge::kernel(report, kernel_sweep.as_ref()),
            large_copy_verdict,
        );
        let crossovers = Crossovers::of(report);
        let cure = Cure::of(report, &ladder, &verdicts.large_copy, large_copy.confirmation);
        let libc = report.system.libc.clone().unwrap_or_default();
        let in_force = InForce::of(&libc, cpu.erms, &verdicts);
        let evidence = Evidence {
            libc: &libc,
            strategy: in_force.applied_to(Strategy::printed(&libc, cpu.erms)),
            crossovers: &crossovers,
            verdicts: &verdicts,
        };
        Self {
            thresholds: evidence.thresholds(),
            tuning: tuning(report, cure.as_ref()),
            exclusion: Exclusion::of(report, &cpu),
            write: judge::write(report),
            report,
            cpu,
            cpu_sweep,
            kernel_sweep,
            ladder,
            verdicts,
            large_copy,
            cure,
            in_force,
            crossovers,
        }
    }
}
