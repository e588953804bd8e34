//! Reads recorded CPUID leaves. They may be junk, so nothing here may overflow or panic.

use std::fmt;

use raw_cpuid::{CacheType, CpuId, CpuIdReader, CpuIdResult};
use serde::{Deserialize, Serialize};

use super::{Signature, Vendor};
use crate::{CpuFacts, Microcode, Size, printable};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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
        ["bare_metal", "virtual", "emulated"][self as usize]
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["bare metal", "virtual", "emulated"][*self as usize])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub enum CoreKind {
    Performance,
    Efficiency,
}

impl fmt::Display for CoreKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["performance", "efficiency"][*self as usize])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Caches {
    pub l1d: Option<Size>,
    pub l2: Option<Size>,
    pub l3: Option<Size>,
}

const EMULATORS: [&str; 3] = ["TCGTCGTCGTCG", "FEXIFEXIEMU", "Box64Box64"];
/// What hypervisors report in place of the real microcode level.
const PLACEHOLDERS: [u32; 4] = [0, 1, 0x0100_0065, 0xffff_ffff];

impl Cpu {
    pub fn decode(facts: &CpuFacts) -> Self {
        let cpuid = CpuId::with_cpuid_reader(|leaf, subleaf| {
            let it = facts.leaf(leaf, subleaf);
            CpuIdResult { eax: it.eax, ebx: it.ebx, ecx: it.ecx, edx: it.edx }
        });
        let (basic, features, extended) = (facts.leaf(0, 0), facts.leaf(1, 0), facts.leaf(7, 0));
        let vendor_id = text(&[basic.ebx, basic.edx, basic.ecx]);
        let vendor = Vendor::from_id(vendor_id.as_deref().unwrap_or_default());
        let signature = Signature::from_eax(vendor, features.eax);
        let brand_leaves = (0x8000_0002..=0x8000_0004).map(|leaf| facts.leaf(leaf, 0));
        let brand =
            text(&brand_leaves.flat_map(|it| [it.eax, it.ebx, it.ecx, it.edx]).collect::<Vec<_>>());

        let virtualised = bit(features.ecx, 31);
        let host = facts.leaf(0x4000_0000, 0);
        let hypervisor = text(&[host.ebx, host.ecx, host.edx]);
        let emulated = hypervisor.as_deref().is_some_and(|name| EMULATORS.contains(&name))
            || brand.as_deref().is_some_and(|brand| brand.starts_with("VirtualApple"));
        let platform = match (emulated, virtualised) {
            (true, _) => Platform::Emulated,
            (false, true) => Platform::Virtual,
            (false, false) => Platform::BareMetal,
        };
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
            core_kind: core_kind(facts, vendor),
            caches: caches(&cpuid, facts, vendor),
            // Without a hypervisor, Intel answers this leaf with another leaf's data.
            hypervisor: hypervisor.filter(|_| platform != Platform::BareMetal),
            platform,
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
        let spelt = (family - 0xf) << 16 | (model >> 4) << 12 | (model & 0xf) << 4;
        level.0 >> 8 & 0xff_f0ff == spelt | u32::from(self.stepping)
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

fn core_kind(facts: &CpuFacts, vendor: Vendor) -> Option<CoreKind> {
    let topology = facts.leaf(0x8000_0026, 0);
    let (kind, performance, efficiency) = match vendor {
        Vendor::Intel if bit(facts.leaf(7, 0).edx, 15) => {
            (facts.leaf(0x1a, 0).eax >> 24, 0x40, 0x20)
        }
        Vendor::Amd if bit(topology.eax, 30) => (topology.ebx >> 28, 0, 1),
        _ => return None,
    };
    (kind == performance)
        .then_some(CoreKind::Performance)
        .or((kind == efficiency).then_some(CoreKind::Efficiency))
}

fn caches(cpuid: &CpuId<impl CpuIdReader>, facts: &CpuFacts, vendor: Vendor) -> Caches {
    let described = |level| {
        let cache = cpuid
            .get_cache_parameters()?
            .find(|cache| cache.level() == level && cache.cache_type() != CacheType::Instruction)?;
        // raw-cpuid adds 1 to this register, which may hold its largest value.
        let leaf = if vendor == Vendor::Amd { 0x8000_001d } else { 4 };
        if facts.cpuid.iter().any(|it| it.leaf == leaf && it.ecx == u32::MAX) {
            return None;
        }
        let way = cache.physical_line_partitions() * cache.coherency_line_size();
        (way as u64 * cache.associativity() as u64).checked_mul(cache.sets() as u64).map(Size)
    };
    // Older parts have only these leaves.
    let (first, outer) = (facts.leaf(0x8000_0005, 0), facts.leaf(0x8000_0006, 0));
    let kib = |count: u32| (count > 0).then(|| Size::kib(count.into()));
    Caches {
        l1d: described(1).or(kib(first.ecx >> 24)),
        l2: described(2).or(kib(outer.ecx >> 16)),
        l3: described(3).or(kib((outer.edx >> 18) * 512)),
    }
}
