use std::fmt;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::cpu::{CoreKind, Cpu, Platform};
use crate::{Microcode, Report, SizeRange, Window, analysis};

/// A report's CPU and its three verdicts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Summary {
    pub id: Uuid,
    pub cpu: CpuSummary,
    pub verdicts: Verdicts,
}

impl Summary {
    pub fn of(report: &Report) -> Self {
        let cpu = Cpu::decode(&report.cpu);
        let names = cpu.signature.names();
        let cpu = CpuSummary {
            vendor: cpu.vendor_id,
            family: cpu.signature.family,
            model: cpu.signature.model,
            stepping: cpu.signature.stepping,
            slug: cpu.signature.to_string(),
            brand: cpu.brand,
            microarchitecture: names.microarchitecture.map(str::to_owned),
            codename: names.codename.map(str::to_owned),
            stepping_name: names.stepping.map(str::to_owned),
            erms: cpu.erms,
            fsrm: cpu.fsrm,
            microcode: cpu.microcode,
            core_kind: cpu.core_kind,
            platform: cpu.platform,
        };
        Self { id: report.id, cpu, verdicts: analysis::verdicts(report) }
    }
}

/// A name that is not known is null, never a guess.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct CpuSummary {
    pub vendor: Option<String>,
    pub family: u16,
    pub model: u8,
    pub stepping: u8,
    pub slug: String,
    pub brand: Option<String>,
    pub microarchitecture: Option<String>,
    pub codename: Option<String>,
    pub stepping_name: Option<String>,
    pub erms: bool,
    pub fsrm: bool,
    /// Null for a hypervisor's placeholder.
    pub microcode: Option<Microcode>,
    /// Null unless the chip has unlike cores.
    pub core_kind: Option<CoreKind>,
    pub platform: Platform,
}

/// What a verdict answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Cpu,
    Libc,
    Kernel,
}

impl Question {
    pub const ALL: [Self; 3] = [Self::Cpu, Self::Libc, Self::Kernel];

    /// As in JSON.
    pub fn key(self) -> &'static str {
        ["cpu", "libc", "kernel"][self as usize]
    }

    /// The operation under test.
    pub fn subject(self) -> &'static str {
        ["rep movsb", "memcpy", "read()"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Verdicts {
    /// Does `rep movsb` itself have a slow window?
    pub cpu: Verdict,
    /// Does this machine's own `memcpy` fall into it?
    pub libc: Verdict,
    /// Does `read()` fall into it?
    pub kernel: Verdict,
}

impl Verdicts {
    pub fn to(&self, question: Question) -> &Verdict {
        [&self.cpu, &self.libc, &self.kernel][question as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Verdict {
    pub status: Status,
    /// The sweep's median over its worst window's median; null without a window.
    pub slowdown: Option<f64>,
    /// For `cpu` and `kernel`, in order of distance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub windows: Option<Vec<Window>>,
    /// For `libc`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sizes: Option<Vec<SizeRange>>,
    /// For `libc`: an end of `sizes` is not known to the byte, because the effect fades there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approximate: Option<bool>,
    /// Why it is `inconclusive` or `not_measured`, or why a visible dip does not count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Status {
    Affected,
    NotAffected,
    Inconclusive,
    NotMeasured,
}

impl Status {
    pub fn is_conclusive(self) -> bool {
        matches!(self, Self::Affected | Self::NotAffected)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["affected", "not affected", "inconclusive", "not measured"][*self as usize])
    }
}
