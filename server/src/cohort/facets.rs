//! The facts by which a cohort can be split.

use offsetbench_report::{CpuSummary, Report};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Split {
    Microcode,
    Flags,
    CoreKind,
    Libc,
    Kernel,
    HugePages,
    Mitigations,
}

impl Split {
    pub(crate) const ALL: [Self; 7] = [
        Self::Microcode,
        Self::Flags,
        Self::CoreKind,
        Self::Libc,
        Self::Kernel,
        Self::HugePages,
        Self::Mitigations,
    ];

    /// The value of `?by=`.
    pub(crate) fn key(self) -> &'static str {
        ["microcode", "flags", "core", "libc", "kernel", "hugepages", "mitigations"][self as usize]
    }

    pub(crate) fn title(self) -> &'static str {
        ["Microcode", "ERMS/FSRM", "Core kind", "libc build", "Kernel", "Huge pages", "Mitigations"]
            [self as usize]
    }
}

/// Stored with each run. A field added later reads as unknown until `reanalyze`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Facets {
    microcode: Option<String>,
    flags: Option<String>,
    core_kind: Option<String>,
    libc: Option<String>,
    kernel: Option<String>,
    huge_pages: Option<String>,
    mitigations: Option<String>,
    pub(super) distro: Option<String>,
    pub(super) libc_altered: bool,
}

impl Facets {
    pub(crate) fn of(report: &Report, cpu: &CpuSummary) -> Self {
        let system = &report.system;
        let flag = |name: &str, cpuid, kernel| match (cpuid, kernel) {
            (true, Some(false)) => format!("{name} (kernel: off)"),
            (true, _) => String::from(name),
            (false, _) => format!("no {name}"),
        };
        let (erms, fsrm) = (
            flag("ERMS", cpu.erms, report.cpu.kernel_erms),
            flag("FSRM", cpu.fsrm, report.cpu.kernel_fsrm),
        );
        let series =
            |release: &str| release.split(['.', '-']).take(2).collect::<Vec<_>>().join(".");
        Self {
            microcode: cpu.microcode.map(String::from),
            flags: Some(format!("{erms}, {fsrm}")),
            core_kind: Some(cpu.core_kind.map_or("all alike".into(), |kind| kind.to_string())),
            libc: system.libc.as_ref().and_then(|libc| libc.build()),
            kernel: system.kernel.as_deref().map(|release| format!("Linux {}", series(release))),
            huge_pages: system.transparent_hugepages.clone().map(String::from),
            mitigations: system.mitigations_off.map(|off| if off { "off" } else { "on" }.into()),
            distro: system.distro.clone().map(String::from),
            libc_altered: system.libc.as_ref().is_some_and(|libc| libc.altered()),
        }
    }

    pub(super) fn value(&self, split: Split) -> Option<&str> {
        let Self { microcode, flags, core_kind, libc, kernel, huge_pages, mitigations, .. } = self;
        [microcode, flags, core_kind, libc, kernel, huge_pages, mitigations][split as usize]
            .as_deref()
    }
}
