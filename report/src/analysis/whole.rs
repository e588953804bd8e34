//! Everything that is read from one report.

use super::cures::cure::Cure;
use super::cures::in_force::InForce;
use super::cures::rates::rep_movsb_cure;
use super::cures::tuning::tuning;
use super::findings::finding::{Finding, Findings};
use super::findings::large_copy::LargeCopy;
use super::findings::{judge, judge_libc};
use super::plausibility::Exclusion;
use super::sizes::duel::Duel;
use super::sizes::ladder::{Ladder, Rung};
use super::sweeps::judged::JudgedSweep;
use super::thresholds::advice::Evidence;
use super::thresholds::crossovers::Crossovers;
use crate::cpu::Cpu;
use crate::format::Report;
use crate::glibc::Strategy;
use crate::thresholds::Thresholds;
use crate::tuning::Tuning;
use crate::verdict::Topic;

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
    /// The sizes at which libc could use `rep movsb` and can be judged, ascending.
    pub rungs: Vec<Rung>,
    pub duel: Duel,
    pub findings: Findings,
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
        let mut rungs = ladder.rungs();
        rungs.retain(|rung| !ladder.is_non_temporal(rung.size));
        let findings = Findings {
            cpu: judge::cpu(report, cpu_sweep.as_ref()),
            libc: judge_libc::libc(report, cpu_reading, &ladder, &rungs),
            kernel: judge::kernel(report, kernel_sweep.as_ref()),
            write: judge::write(report),
        };
        let large_copy = LargeCopy::of(report, &ladder);
        let crossovers = Crossovers::of(report);
        let cure = Cure::of(report, &ladder, &large_copy, rep_movsb_cure(&ladder));
        let libc = report.system.libc.clone().unwrap_or_default();
        let in_force = InForce::of(&libc, cpu.erms, &findings);
        let evidence = Evidence {
            libc: &libc,
            strategy: in_force.applied_to(Strategy::printed(&libc, cpu.erms)),
            crossovers: &crossovers,
            cpu: &findings.cpu,
            memcpy: &findings.libc,
            large_copy: &large_copy.finding,
        };
        Self {
            thresholds: evidence.thresholds(),
            tuning: tuning(report, cure.as_ref()),
            duel: Duel::of(&ladder),
            exclusion: Exclusion::of(report, &cpu),
            report,
            cpu,
            cpu_sweep,
            kernel_sweep,
            ladder,
            rungs,
            findings,
            large_copy,
            cure,
            in_force,
            crossovers,
        }
    }

    pub fn finding(&self, topic: Topic) -> &Finding {
        match topic {
            Topic::Cpu => &self.findings.cpu,
            Topic::Libc => &self.findings.libc,
            Topic::Kernel => &self.findings.kernel,
            Topic::LargeCopy => &self.large_copy.finding,
        }
    }

    /// The sweep that shows a topic's windows.
    pub fn sweep(&self, topic: Topic) -> Option<JudgedSweep<'a>> {
        match topic {
            Topic::Cpu => self.cpu_sweep.clone(),
            Topic::Libc => JudgedSweep::of_libc(self.report),
            Topic::Kernel => self.kernel_sweep.clone(),
            Topic::LargeCopy => self.large_copy.sweep.clone(),
        }
    }
}
