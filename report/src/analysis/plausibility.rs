//! Runs that cannot count. Nothing here looks at a verdict: a surprise is not an impossibility.

use crate::cpu::{Cpu, Platform, Vendor};
use crate::{METHOD, Rate, Report, Suite};

/// One core moves at most 64 bytes a cycle, which is 450 GB/s at 7 GHz.
pub const FASTEST_PLAUSIBLE: Rate = Rate(1_000_000);

/// Why this run must stay out of the counts, if it must.
pub fn exclusion(report: &Report) -> Option<String> {
    let cpu = Cpu::decode(&report.cpu);
    if cpu.platform == Platform::Emulated {
        return Some("it ran under an emulator, whose timings say nothing about a CPU".into());
    }
    if report.client.method != METHOD {
        let method = report.client.method;
        return Some(format!(
            "its figures (method {method}) are not comparable with method {METHOD}"
        ));
    }
    impossible_rate(report).or_else(|| {
        contradiction(report, &cpu)
            .map(|what| format!("its fingerprint contradicts itself: {what}"))
    })
}

fn impossible_rate(report: &Report) -> Option<String> {
    let sweeps = report.sweeps.iter().map(|it| (&it.suite, &it.routine, &it.mb_per_s));
    let points = report.points.iter().map(|it| (&it.suite, &it.routine, &it.mb_per_s));
    // Other suites may move pages without copying them.
    let mut copies =
        sweeps.chain(points).filter(|it| [Suite::MEMCPY, Suite::OFFSET_READ].contains(it.0));
    copies.find_map(|(_, routine, rates)| {
        let fastest = rates.iter().max().filter(|&&rate| rate > FASTEST_PLAUSIBLE)?;
        Some(format!("its {routine} rate of {fastest} GB/s is impossible for one core"))
    })
}

fn contradiction(report: &Report, cpu: &Cpu) -> Option<&'static str> {
    let brand = cpu.brand.as_deref().unwrap_or_default();
    let foreign_brand = match cpu.signature.vendor {
        Vendor::Amd => brand.contains("Intel"),
        Vendor::Intel => brand.contains("AMD"),
        _ => false,
    };
    let in_wsl = report.system.environment.as_deref() == Some("wsl2");
    [
        (cpu.signature.family < 6, "no x86-64 CPU has that family"),
        (foreign_brand, "the brand names another vendor"),
        (
            cpu.microcode.is_some_and(|level| !cpu.signature.could_run(level)),
            "the microcode is for another stepping",
        ),
        // The kernel can hide a flag, but not add one.
        (
            report.cpu.kernel_erms == Some(true) && !cpu.erms,
            "the kernel lists ERMS but CPUID does not",
        ),
        (
            report.cpu.kernel_fsrm == Some(true) && !cpu.fsrm,
            "the kernel lists FSRM but CPUID does not",
        ),
        (in_wsl && cpu.platform == Platform::BareMetal, "WSL2 always has a hypervisor"),
    ]
    .into_iter()
    .find_map(|(contradicts, what)| contradicts.then_some(what))
}
