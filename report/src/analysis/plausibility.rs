//! Runs that cannot count. Nothing here looks at a verdict, so a surprising result still counts.

use std::fmt::{self, Display, Formatter};

use super::rules::FASTEST_PLAUSIBLE;
use crate::cpu::{Cpu, Platform, Vendor};
use crate::format::{METHOD, Report};
use crate::names::{Routine, Suite};
use crate::units::Rate;

/// Why a run must stay out of the counts. Its `Display` is a clause, to follow a colon.
#[derive(Clone, Debug, PartialEq)]
pub enum Exclusion {
    Emulated,
    /// The run's figures were taken by this other method.
    OtherMethod(u32),
    ImpossibleRate {
        routine: Routine,
        rate: Rate,
    },
    Contradiction(Contradiction),
}

/// Two facts of a fingerprint that cannot both be true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contradiction {
    FamilyBeforeX86_64,
    ForeignBrand,
    ForeignMicrocode,
    ErmsInKernelOnly,
    FsrmInKernelOnly,
    WslWithoutHypervisor,
}

impl Exclusion {
    pub(super) fn of(report: &Report, cpu: &Cpu) -> Option<Self> {
        if cpu.platform == Platform::Emulated {
            return Some(Self::Emulated);
        }
        if report.client.method != METHOD {
            return Some(Self::OtherMethod(report.client.method));
        }
        impossible_rate(report).or_else(|| contradiction(report, cpu).map(Self::Contradiction))
    }
}

fn impossible_rate(report: &Report) -> Option<Exclusion> {
    let sweeps = report.sweeps.iter().map(|sweep| (&sweep.suite, &sweep.routine, &sweep.mb_per_s));
    let points = report.points.iter().map(|point| (&point.suite, &point.routine, &point.mb_per_s));
    for (suite, routine, rates) in sweeps.chain(points) {
        // Other suites may move pages without copying them.
        let copies = [Suite::MEMCPY, Suite::OFFSET_READ, Suite::LARGE_COPY].contains(suite);
        if copies
            && let Some(&rate) = rates.iter().max()
            && rate > FASTEST_PLAUSIBLE
        {
            return Some(Exclusion::ImpossibleRate { routine: routine.clone(), rate });
        }
    }
    None
}

fn contradiction(report: &Report, cpu: &Cpu) -> Option<Contradiction> {
    let brand = cpu.brand.as_deref().unwrap_or_default();
    let has_foreign_brand = match cpu.signature.vendor {
        // KVM shows the host's vendor beside the brand of whichever model was chosen.
        _ if cpu.masked => false,
        Vendor::Amd => brand.contains("Intel"),
        Vendor::Intel => brand.contains("AMD"),
        _ => false,
    };
    // The kernel can hide a flag that CPUID has, but it cannot add one.
    let is_added = |in_kernel: Option<bool>, in_cpuid: bool| in_kernel == Some(true) && !in_cpuid;
    let is_in_wsl = report.system.environment.as_deref() == Some("wsl2");

    if cpu.signature.family < 6 {
        Some(Contradiction::FamilyBeforeX86_64)
    } else if has_foreign_brand {
        Some(Contradiction::ForeignBrand)
    } else if cpu.microcode.is_some_and(|level| !cpu.signature.could_run(level)) {
        Some(Contradiction::ForeignMicrocode)
    } else if is_added(report.cpu.kernel_erms, cpu.erms) {
        Some(Contradiction::ErmsInKernelOnly)
    } else if is_added(report.cpu.kernel_fsrm, cpu.fsrm) {
        Some(Contradiction::FsrmInKernelOnly)
    } else if is_in_wsl && cpu.platform == Platform::BareMetal {
        Some(Contradiction::WslWithoutHypervisor)
    } else {
        None
    }
}

impl Display for Exclusion {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Emulated => {
                f.write_str("it ran under an emulator, whose timings say nothing about a CPU")
            }
            Self::OtherMethod(method) => {
                write!(f, "its figures (method {method}) are not comparable with method {METHOD}")
            }
            Self::ImpossibleRate { routine, rate } => {
                write!(f, "its {routine} rate of {rate} GB/s is impossible for one core")
            }
            Self::Contradiction(what) => write!(f, "its fingerprint contradicts itself: {what}"),
        }
    }
}

impl Display for Contradiction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FamilyBeforeX86_64 => "no x86-64 CPU has that family",
            Self::ForeignBrand => "the brand names another vendor",
            Self::ForeignMicrocode => "the microcode is for another stepping",
            Self::ErmsInKernelOnly => "the kernel lists ERMS but CPUID does not",
            Self::FsrmInKernelOnly => "the kernel lists FSRM but CPUID does not",
            Self::WslWithoutHypervisor => "WSL2 always has a hypervisor",
        })
    }
}
