//! Reads recorded CPUID leaves. They may be junk, so nothing here may overflow or panic.

use std::fmt;

use raw_cpuid::{CacheType, CpuId, CpuIdResult};
use serde::{Deserialize, Serialize};

use super::masking;
use super::models::Names;
use super::signature::{Signature, Vendor};
use crate::facts::{CpuFacts, CpuidLeaf, Microcode};
use crate::text::printable;
use crate::units::Size;

#[derive(Clone, Debug, PartialEq)]
pub struct Cpu {
    /// Such as `AuthenticAMD`.
    pub vendor_id: Option<String>,
    pub signature: Signature,
    pub brand: Option<String>,
    pub erms: bool,
    pub fsrm: bool,
    /// `None` for a hypervisor's placeholder too.
    pub microcode: Option<Microcode>,
    pub core_kind: Option<CoreKind>,
    pub caches: Caches,
    /// The hypervisor's or emulator's signature, such as `KVMKVMKVM`.
    pub hypervisor: Option<String>,
    pub platform: Platform,
    /// Whether a hypervisor invented the signature and the brand, so that the real CPU is unknown.
    pub masked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Platform {
    BareMetal,
    Virtual,
    Emulated,
}

impl Platform {
    /// As in JSON.
    pub fn key(self) -> &'static str {
        match self {
            Self::BareMetal => "bare_metal",
            Self::Virtual => "virtual",
            Self::Emulated => "emulated",
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::BareMetal => "bare metal",
            Self::Virtual => "virtual",
            Self::Emulated => "emulated",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum CoreKind {
    Performance,
    Efficiency,
    /// AMD's third kind, below its dense cores.
    LowPower,
}

impl fmt::Display for CoreKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Performance => "performance",
            Self::Efficiency => "efficiency",
            Self::LowPower => "low-power",
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Caches {
    pub l1d: Option<Size>,
    pub l2: Option<Size>,
    pub l3: Option<Size>,
}

/// QEMU and FEX sign the hypervisor's leaf.
const EMULATORS: [&str; 2] = ["TCGTCGTCGTCG", "FEXIFEXIEMU"];
/// Rosetta and Box64 leave that leaf empty and claim to be bare metal. Only the start of the
/// brand gives them away.
const EMULATED_BRANDS: [&str; 2] = ["VirtualApple", "Box64"];
/// What hypervisors report in place of the real microcode level.
const PLACEHOLDERS: [u32; 4] = [0, 1, 0x0100_0065, 0xffff_ffff];

impl Cpu {
    pub fn decode(facts: &CpuFacts) -> Self {
        let (basic, features, extended) = (facts.leaf(0, 0), facts.leaf(1, 0), facts.leaf(7, 0));
        let vendor_id = text(&[basic.ebx, basic.edx, basic.ecx]);
        let vendor = Vendor::from_id(vendor_id.as_deref().unwrap_or_default());
        let signature = Signature::from_eax(vendor, features.eax);
        let brand = brand(facts);

        // Xen PV on AMD leaves CPUID's bit clear, and QEMU can be told to.
        let virtualised = bit(features.ecx, 31)
            || facts.kernel_hypervisor == Some(true)
            || brand.as_deref().is_some_and(masking::is_invented);
        let host = facts.leaf(0x4000_0000, 0);
        let hypervisor = text(&[host.ebx, host.ecx, host.edx]);
        let is_emulated_brand =
            |brand: &str| EMULATED_BRANDS.iter().any(|start| brand.starts_with(start));
        let emulated = hypervisor.as_deref().is_some_and(|name| EMULATORS.contains(&name))
            || brand.as_deref().is_some_and(is_emulated_brand);
        let platform = match (emulated, virtualised) {
            (true, _) => Platform::Emulated,
            (false, true) => Platform::Virtual,
            (false, false) => Platform::BareMetal,
        };
        let masked = platform == Platform::Virtual
            && masking::is_masked(facts, signature, brand.as_deref().unwrap_or_default());
        let microcode = facts.microcode.filter(|&level| {
            !PLACEHOLDERS.contains(&level.0) && (!virtualised || signature.could_run(level))
        });
        Self {
            vendor_id,
            signature,
            brand,
            erms: bit(extended.ebx, 9),
            fsrm: bit(extended.edx, 4),
            microcode,
            core_kind: core_kind(facts, signature),
            caches: caches(facts),
            // Without a hypervisor, Intel answers this leaf with another leaf's data.
            hypervisor: hypervisor.filter(|_| platform != Platform::BareMetal),
            platform,
            masked,
        }
    }

    /// The names of the stepping. A masked CPU has none, because they would be another CPU's.
    pub fn names(&self) -> Names {
        if self.masked { Names::default() } else { self.signature.names() }
    }

    /// Such as "Vermeer B0 (amd-19-21-0)".
    pub fn title(&self) -> String {
        if self.masked {
            format!("a masked CPU (shown as {})", self.signature)
        } else {
            format!("{} ({})", self.signature.title(), self.signature)
        }
    }
}

impl Signature {
    /// AMD's levels for families 19h and 1Ah spell out the stepping that they are for.
    pub(crate) fn could_run(self, level: Microcode) -> bool {
        if self.vendor != Vendor::Amd || !matches!(self.family, 0x19 | 0x1a) {
            return true;
        }
        let (family, model) = (u32::from(self.family), u32::from(self.model));
        // The upper three bytes of the level hold the extended family, the extended model, a
        // reserved digit, the model and the stepping.
        let spelt = (family - 0xf) << 16 | (model >> 4) << 12 | (model & 0xf) << 4;
        let without_reserved_digit = level.0 >> 8 & 0xff_f0ff;
        without_reserved_digit == spelt | u32::from(self.stepping)
    }
}

fn bit(register: u32, index: u32) -> bool {
    register >> index & 1 == 1
}

fn text(registers: &[u32]) -> Option<String> {
    let bytes = registers.iter().flat_map(|register| register.to_le_bytes());
    let bytes: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
    let words = String::from_utf8_lossy(&bytes).split_whitespace().collect::<Vec<_>>().join(" ");
    (!words.is_empty()).then(|| printable(&words))
}

fn brand(facts: &CpuFacts) -> Option<String> {
    let leaves = (0x8000_0002..=0x8000_0004).map(|number| facts.leaf(number, 0));
    let registers: Vec<u32> =
        leaves.flat_map(|leaf| [leaf.eax, leaf.ebx, leaf.ecx, leaf.edx]).collect();
    text(&registers)
}

/// `None` on a chip whose cores are all alike.
fn core_kind(facts: &CpuFacts, signature: Signature) -> Option<CoreKind> {
    match signature.vendor {
        Vendor::Intel => intel_core_kind(facts),
        // Phoenix has eight like cores, though a Ryzen 9 7940H claims to have unlike ones.
        Vendor::Amd if signature.family == 0x19 && matches!(signature.model, 0x74 | 0x75) => None,
        Vendor::Amd => amd_core_kind(facts),
        Vendor::Hygon | Vendor::Other => None,
    }
}

fn intel_core_kind(facts: &CpuFacts) -> Option<CoreKind> {
    let is_hybrid = bit(facts.leaf(7, 0).edx, 15);
    match facts.leaf(0x1a, 0).eax >> 24 {
        0x40 if is_hybrid => Some(CoreKind::Performance),
        0x20 if is_hybrid => Some(CoreKind::Efficiency),
        _ => None,
    }
}

fn amd_core_kind(facts: &CpuFacts) -> Option<CoreKind> {
    let topology = facts.leaf(0x8000_0026, 0);
    let is_heterogeneous = bit(topology.eax, 30);
    match topology.ebx >> 28 {
        0 if is_heterogeneous => Some(CoreKind::Performance),
        1 if is_heterogeneous => Some(CoreKind::Efficiency),
        2 if is_heterogeneous => Some(CoreKind::LowPower),
        _ => None,
    }
}

fn caches(facts: &CpuFacts) -> Caches {
    // Older parts describe their caches in these two leaves alone.
    let (first, outer) = (facts.leaf(0x8000_0005, 0), facts.leaf(0x8000_0006, 0));
    let kib = |count: u32| (count > 0).then(|| Size::kib(count.into()));
    Caches {
        l1d: data_cache(facts, 1).or(kib(first.ecx >> 24)),
        l2: data_cache(facts, 2).or(kib(outer.ecx >> 16)),
        l3: data_cache(facts, 3).or(kib((outer.edx >> 18) * 512)),
    }
}

/// The size of the data or unified cache at `level`, from the leaf that lists each cache.
fn data_cache(facts: &CpuFacts, level: u8) -> Option<Size> {
    // ECX holds the number of sets less one, and raw-cpuid adds the one without a check. Which
    // of the two leaves it reads depends on the vendor.
    let overflows = |leaf: &CpuidLeaf| matches!(leaf.leaf, 4 | 0x8000_001d) && leaf.ecx == u32::MAX;
    if facts.cpuid.iter().any(overflows) {
        return None;
    }
    let cpuid = CpuId::with_cpuid_reader(|number, subleaf| {
        let CpuidLeaf { eax, ebx, ecx, edx, .. } = facts.leaf(number, subleaf);
        CpuIdResult { eax, ebx, ecx, edx }
    });
    let cache = cpuid
        .get_cache_parameters()?
        .find(|cache| cache.level() == level && cache.cache_type() != CacheType::Instruction)?;
    let way = cache.physical_line_partitions() * cache.coherency_line_size();
    let set = way as u64 * cache.associativity() as u64;
    set.checked_mul(cache.sets() as u64).map(Size)
}
