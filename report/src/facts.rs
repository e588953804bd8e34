//! What a report says about the machine. An unknown fact is null.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::{Text, visible};
use crate::units::{Distance, Size};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CpuFacts {
    /// Read on the measured core. An absent leaf reads as zeros.
    pub cpuid: Vec<CpuidLeaf>,
    /// As the kernel gives it, placeholders included.
    pub microcode: Option<Microcode>,
    /// Whether the kernel lists the flag; it can differ from CPUID.
    pub kernel_erms: Option<bool>,
    pub kernel_fsrm: Option<bool>,
    /// Whether the kernel lists the `hypervisor` flag. Under Xen PV it does, and CPUID may not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel_hypervisor: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CpuidLeaf {
    pub leaf: u32,
    pub subleaf: u32,
    pub eax: u32,
    pub ebx: u32,
    pub ecx: u32,
    pub edx: u32,
}

impl CpuFacts {
    /// The leaves that a report may hold. Others can carry serial numbers and APIC ids.
    pub const LEAVES: &[u32] = &[
        0,
        1,
        4,
        7,
        0x1a,
        0x4000_0000,
        0x8000_0000,
        0x8000_0001,
        0x8000_0002,
        0x8000_0003,
        0x8000_0004,
        0x8000_0005,
        0x8000_0006,
        0x8000_001a,
        0x8000_001d,
        0x8000_0021,
        0x8000_0026,
    ];

    pub(crate) fn leaf(&self, leaf: u32, subleaf: u32) -> CpuidLeaf {
        let found = self.cpuid.iter().find(|entry| entry.leaf == leaf && entry.subleaf == subleaf);
        found.copied().unwrap_or_default()
    }

    pub(crate) fn scrub(&mut self) {
        self.cpuid.retain(|entry| Self::LEAVES.contains(&entry.leaf));
        for entry in &mut self.cpuid {
            // These registers hold the APIC id, which tells one core from another.
            match entry.leaf {
                1 => entry.ebx &= 0x00ff_ffff,
                0x8000_0026 => entry.edx = 0,
                _ => {}
            }
        }
    }
}

/// A microcode level, written as `0x0a201009`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
pub struct Microcode(pub u32);

impl TryFrom<String> for Microcode {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
        let level = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        level.map(Self).ok_or("expected up to eight hex digits, such as 0x0a201009")
    }
}

impl From<Microcode> for String {
    fn from(microcode: Microcode) -> Self {
        microcode.to_string()
    }
}

impl fmt::Display for Microcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x}", self.0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SystemFacts {
    /// Numbers only, such as `6.8.0-53`.
    pub kernel: Option<Text>,
    pub distro: Option<Text>,
    /// `wsl2`, `container` or `neither`.
    pub environment: Option<Text>,
    pub libc: Option<LibcFacts>,
    /// `always`, `madvise` or `never`.
    pub transparent_hugepages: Option<Text>,
    pub governor: Option<Text>,
    pub on_battery: Option<bool>,
    /// Whether a cgroup limits CPU time.
    pub cpu_quota: Option<bool>,
    /// That limit, in percent of one CPU.
    pub cpu_quota_percent: Option<u32>,
    pub smt: Option<bool>,
    /// The measuring thread's state, in the kernel's words.
    pub speculative_store_bypass: Option<Text>,
    pub mitigations_off: Option<bool>,
    /// `clock_monotonic` or `tsc`.
    pub timer: Option<Text>,
    /// The shortest interval that the timer can measure.
    pub timer_step_ns: Option<u32>,
    /// What the `vector` routine used: `sse2`, `avx2` or `avx512`.
    pub vector_isa: Option<Text>,
    /// Where in its page the host's `malloc` put the large read's buffer.
    pub malloc_offset: Option<Distance>,
    /// The type of filesystem under the large read's file.
    pub filesystem: Option<Text>,
    /// Whether the pipe suite got the huge pages that it asked for.
    pub huge_pages_granted: Option<bool>,
    /// How many threads copied at once in the all-cores suite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copying_threads: Option<u32>,
    /// Whether a tracer, such as strace, was attached to the client.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traced: Option<bool>,
}

impl SystemFacts {
    pub(crate) fn scrub(&mut self) {
        self.kernel = self.kernel.as_deref().and_then(public_kernel_release).map(Text::lossy);
    }
}

/// People name their own kernels, so only the version and a distribution's short build number stay.
fn public_kernel_release(release: &str) -> Option<&str> {
    let number = |at: usize| {
        let digits = release[at..].bytes().take_while(u8::is_ascii_digit).count();
        (1..=4).contains(&digits).then_some(at + digits)
    };
    let after = |at: usize, separator: char| {
        release[at..].starts_with(separator).then(|| number(at + 1)).flatten()
    };
    let minor = after(number(0)?, '.')?;
    let version = after(minor, '.').unwrap_or(minor);
    let build = after(version, '-')
        .filter(|&end| !release[end..].starts_with(|c: char| c.is_alphanumeric()));
    Some(&release[..build.unwrap_or(version)])
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LibcFacts {
    /// `glibc` or `musl`.
    pub kind: Option<Text>,
    /// What the library calls itself, such as `2.36`.
    pub version: Option<Text>,
    /// The distribution's version of it, such as `2.36-9+deb12u14`.
    pub package: Option<Text>,
    pub rep_movsb_threshold: Option<Size>,
    pub rep_movsb_stop_threshold: Option<Size>,
    pub non_temporal_threshold: Option<Size>,
    pub rep_stosb_threshold: Option<Size>,
    pub memset_non_temporal_threshold: Option<Size>,
    /// Whether `GLIBC_TUNABLES` or `/etc/tunables.conf` had anything in force. No value is recorded.
    pub tunables: Option<bool>,
    /// Whether a library was preloaded, or loaded through `LD_AUDIT`.
    pub preload: Option<bool>,
    /// True for a build other than the system's own. The report then names no distribution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub foreign: Option<bool>,
    /// The GNU build id of such a build, in hex. It tells apart two builds of one version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build_id: Option<Text>,
    /// What `rep_movsb_threshold` becomes at the tunable's largest value. Some builds keep 32 bits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_rep_movsb_threshold: Option<Size>,
}

impl LibcFacts {
    /// The sizes at which `memcpy` says that it changes strategy.
    pub fn memcpy_thresholds(&self) -> impl Iterator<Item = (&'static str, Size)> {
        [
            ("rep movsb", self.rep_movsb_threshold),
            ("stop", self.rep_movsb_stop_threshold),
            ("non-temporal", self.non_temporal_threshold),
        ]
        .into_iter()
        // Some builds print 0 for a threshold that they do use.
        .filter_map(|(name, size)| Some((name, size.filter(|size| size.0 > 0)?)))
    }

    /// Such as `glibc 2.36-9+deb12u14`.
    pub fn build(&self) -> Option<String> {
        let kind = visible(self.kind.as_deref()?);
        Some(match self.package.as_ref().or(self.version.as_ref()) {
            Some(version) => format!("{kind} {}", visible(version)),
            None => kind.into_owned(),
        })
    }

    /// Whether the environment may have changed how this build behaves.
    pub fn altered(&self) -> bool {
        self.tunables == Some(true) || self.preload == Some(true)
    }
}
