//! An analysis as JSON: what `show --format json` prints, and what the server stores and serves.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::analysis::Analysis;
use crate::cpu::{CoreKind, Cpu, Platform};
use crate::facts::{LibcFacts, Microcode, SystemFacts};
use crate::format::Report;
use crate::statistics::hundredths;
use crate::text::{Text, visible};
use crate::thresholds::Thresholds;
use crate::trial::{Trial, TrialSummary};
use crate::tuning::Tuning;
use crate::units::Size;
use crate::verdict::Verdicts;

/// A report's CPU and system, its verdicts, and what to do about them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Summary {
    pub id: Uuid,
    pub cpu: CpuSummary,
    #[serde(default)]
    pub system: SystemSummary,
    pub verdicts: Verdicts,
    #[serde(default)]
    pub advice: AdviceSummary,
    #[serde(default)]
    pub thresholds: Thresholds,
    /// Only a run of `offsetbench trial` has this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trial: Option<TrialSummary>,
}

impl Summary {
    /// A caller that has an [`Analysis`] saves reading the report again with `Summary::from`.
    pub fn of(report: &Report) -> Self {
        Self::from(&Analysis::of(report))
    }
}

impl From<&Analysis<'_>> for Summary {
    fn from(analysis: &Analysis<'_>) -> Self {
        Self {
            id: analysis.report.id,
            cpu: CpuSummary::of(&analysis.cpu),
            system: SystemSummary::of(&analysis.report.system),
            verdicts: analysis.verdicts.clone(),
            thresholds: analysis.thresholds.clone(),
            advice: AdviceSummary::of(analysis),
            trial: analysis.report.trial.as_ref().map(Trial::summary),
        }
    }
}

/// A name that is not known is null, never a guess.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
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
    /// Whether a hypervisor invented this model. The numbers and the brand are then what the guest
    /// was shown, and the names are null.
    #[serde(default)]
    pub masked: bool,
}

impl CpuSummary {
    fn of(cpu: &Cpu) -> Self {
        let names = cpu.names();
        Self {
            vendor: cpu.vendor_id.clone(),
            family: cpu.signature.family,
            model: cpu.signature.model,
            stepping: cpu.signature.stepping,
            slug: cpu.signature.to_string(),
            brand: cpu.brand.as_deref().map(|brand| visible(brand).into_owned()),
            microarchitecture: names.microarchitecture.map(str::to_owned),
            codename: names.codename.map(str::to_owned),
            stepping_name: names.stepping.map(str::to_owned),
            erms: cpu.erms,
            fsrm: cpu.fsrm,
            microcode: cpu.microcode,
            core_kind: cpu.core_kind,
            platform: cpu.platform,
            masked: cpu.masked,
        }
    }
}

/// An unknown fact is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SystemSummary {
    pub distro: Option<String>,
    pub kernel: Option<String>,
    /// Such as `glibc 2.36-9+deb12u14`.
    pub libc: Option<String>,
    /// Whether tunables or a preloaded library may have changed how that build behaves.
    pub libc_altered: bool,
}

impl SystemSummary {
    fn of(system: &SystemFacts) -> Self {
        let libc = system.libc.as_ref();
        Self {
            distro: system.distro.as_ref().map(Text::to_string),
            kernel: system.kernel.as_ref().map(Text::to_string),
            libc: libc.and_then(LibcFacts::build),
            libc_altered: libc.is_some_and(LibcFacts::altered),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AdviceSummary {
    /// What to add to `GLIBC_TUNABLES`. Null unless a copy was slow and this was seen to cure it.
    pub glibc_tunables: Option<String>,
    /// How many times slower that made copies outside the windows, at worst; 1 if none got slower.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// The size of the copies that paid that cost, or from which they do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_size: Option<Size>,
    /// The size from which this build may still use `rep movsb` under the cure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<Size>,
    /// True when tunables already kept `memcpy` out of a window during the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_force: Option<bool>,
    /// Null unless the run tried a line for all of its advice, and something was faster under it.
    pub tuning: Option<Tuning>,
}

impl AdviceSummary {
    fn of(analysis: &Analysis<'_>) -> Self {
        Self {
            glibc_tunables: analysis.cure.map(|cure| cure.tunable.setting().to_owned()),
            cost: analysis.cure.map(|cure| hundredths(cure.cost_outside())),
            cost_size: analysis.cure.and_then(|cure| cure.cost()).map(|cost| cost.size),
            limit: analysis.rep_movsb_limit(),
            in_force: analysis.has_cure_in_force().then_some(true),
            tuning: analysis.tuning.clone(),
        }
    }
}
