//! The facts of a run that counting needs, beyond its summary.

use std::collections::HashMap;

use offsetbench_report::analysis::{AFFECTED_FROM, Analysis, LoopRow};
use offsetbench_report::{LibcFacts, Suite, Summary};
use serde::{Deserialize, Serialize};

use super::large_copy::LargeCopyRates;
use super::timings::TimedJobs;

/// A build's name has this many digits of its build id.
pub(crate) const BUILD_ID_DIGITS: usize = 12;

/// Stored with each run. A field added later reads as unknown until the run is derived again.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Facets {
    pub(crate) microcode: Option<String>,
    pub(crate) flags: Option<String>,
    pub(crate) core_kind: Option<String>,
    pub(crate) libc: Option<String>,
    pub(crate) kernel: Option<String>,
    pub(crate) huge_pages: Option<String>,
    pub(crate) mitigations: Option<String>,
    pub(crate) distro: Option<String>,
    pub(crate) libc_altered: bool,
    /// glibc 2.20 to 2.23 use `rep movsb` without asking whether the CPU has ERMS.
    pub(crate) libc_ignores_erms: bool,
    /// Whether the client's own loops are slow at some distance when they interleave pages.
    pub(crate) has_large_window: bool,
    /// True for a quick run, and for one of other suites.
    pub(crate) lacks_sizes: bool,
    pub(crate) timed_jobs: TimedJobs,
    pub(crate) large_copy: Option<LargeCopyRates>,
}

impl Facets {
    pub(crate) fn of(analysis: &Analysis<'_>, summary: &Summary, timed_jobs: TimedJobs) -> Self {
        let (report, cpu) = (analysis.report, &summary.cpu);
        let system = &report.system;
        let erms = flag("ERMS", cpu.erms, report.cpu.kernel_erms);
        let fsrm = flag("FSRM", cpu.fsrm, report.cpu.kernel_fsrm);
        Self {
            microcode: cpu.microcode.map(String::from),
            flags: Some(format!("{erms}, {fsrm}")),
            core_kind: Some(cpu.core_kind.map_or("all alike".into(), |kind| kind.to_string())),
            libc: system.libc.as_ref().and_then(build_name),
            kernel: system.kernel.as_deref().map(kernel_series),
            huge_pages: system.transparent_hugepages.clone().map(String::from),
            mitigations: system.mitigations_off.map(|off| if off { "off" } else { "on" }.into()),
            distro: system.distro.clone().map(String::from),
            libc_altered: system.libc.as_ref().is_some_and(speaks_for_no_build),
            libc_ignores_erms: system.libc.as_ref().is_some_and(ignores_erms),
            has_large_window: interleaving_is_slow(&analysis.large_copy.loops),
            lacks_sizes: report.is_quick()
                || !report.points.iter().any(|point| point.suite == Suite::MEMCPY),
            timed_jobs,
            large_copy: LargeCopyRates::of(analysis, summary.trial.as_ref()),
        }
    }
}

/// Without a package to name it, a build is told from others of its version by its build id.
/// Otherwise a run of a patched glibc would be counted for the glibc without the patch.
fn build_name(libc: &LibcFacts) -> Option<String> {
    let name = libc.build()?;
    Some(match (&libc.package, libc.build_id.as_deref()) {
        (None, Some(id)) => format!("{name} build {id:.BUILD_ID_DIGITS$}"),
        _ => name,
    })
}

/// A build of one's own that has no build id cannot be told from any other.
fn speaks_for_no_build(libc: &LibcFacts) -> bool {
    libc.altered() || (libc.foreign == Some(true) && libc.build_id.is_none())
}

fn ignores_erms(libc: &LibcFacts) -> bool {
    libc.kind.as_deref() == Some("glibc")
        && matches!(libc.version.as_deref(), Some("2.20" | "2.21" | "2.22" | "2.23"))
}

/// Against the loop that takes one page at a time, at the same size and distance.
fn interleaving_is_slow(loops: &[LoopRow]) -> bool {
    let plain = loops.iter().filter(|row| row.pages == 1);
    let plain: HashMap<_, _> = plain.map(|row| ((row.size, row.distance), row.rate)).collect();
    let is_slow = |row: &&LoopRow| {
        let control = plain.get(&(row.size, row.distance));
        control.is_some_and(|control| control.over(row.rate) >= AFFECTED_FROM)
    };
    // One slow point may be noise.
    loops.iter().filter(is_slow).count() > 1
}

fn flag(name: &str, in_cpuid: bool, in_kernel: Option<bool>) -> String {
    match (in_cpuid, in_kernel) {
        (true, Some(false)) => format!("{name} (kernel: off)"),
        (true, _) => name.to_owned(),
        (false, _) => format!("no {name}"),
    }
}

/// "Linux 6.8" for `6.8.0-53`.
fn kernel_series(release: &str) -> String {
    let numbers: Vec<_> = release.split(['.', '-']).take(2).collect();
    format!("Linux {}", numbers.join("."))
}
