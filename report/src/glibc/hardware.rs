//! What glibc reads of CPUID to choose its thresholds.

use serde::{Deserialize, Serialize};

use crate::cpu::{Cpu, Vendor};
use crate::facts::{CpuFacts, CpuidLeaf};
use crate::units::Size;

/// All that [`Release::defaults`](super::Release::defaults) needs of a machine.
///
/// glibc counts threads in two leaves that a report leaves out, so the counts here are those of
/// the cache leaves and of leaf 1. That matters only where one thread's share of L3 decides the
/// threshold: without ERMS, or on few threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Hardware {
    pub(super) tuning: VendorTuning,
    pub(super) erms: bool,
    pub(super) fsrm: bool,
    /// Of the registers that `memcpy` uses.
    pub(super) vector_bytes: u8,
    l2_kib: u32,
    l3_kib: u32,
    pub(super) threads_on_l2: u16,
    pub(super) threads_on_l3: u16,
    pub(super) threads: u16,
}

/// The facts that only one vendor's part of the source looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum VendorTuning {
    /// `chip_l3_kib` is what leaf 0x80000006 says: the L3 of all complexes together.
    Amd {
        is_zen_or_later: bool,
        chip_l3_kib: u32,
    },
    /// The non-temporal threshold is the shared cache over `divisor`.
    Intel {
        divisor: u8,
        l3_is_inclusive: bool,
        streams_fills: bool,
    },
    Unknown,
}

impl Hardware {
    pub fn of(facts: &CpuFacts) -> Self {
        let cpu = Cpu::decode(facts);
        let signature = cpu.signature;
        let kib = |size: Option<Size>| size.and_then(|size| (size.0 >> 10).try_into().ok());
        let cache = |level| cache_leaf(facts, signature.vendor, level);
        let threads_on = |level| (cache(level).eax >> 14 & 0xfff) as u16 + 1;
        let tuning = match signature.vendor {
            Vendor::Amd => VendorTuning::Amd {
                is_zen_or_later: signature.family >= 0x17,
                chip_l3_kib: (facts.leaf(0x8000_0006, 0).edx >> 18 & 0xfff) * 512,
            },
            Vendor::Intel => VendorTuning::Intel {
                divisor: if signature.family == 6 { intel_divisor(signature.model) } else { 2 },
                l3_is_inclusive: cache(3).edx & 2 != 0,
                streams_fills: signature.family != 6 || !matches!(signature.model, 0x55 | 0x66),
            },
            Vendor::Hygon | Vendor::Other => VendorTuning::Unknown,
        };
        Self {
            tuning,
            erms: cpu.erms,
            fsrm: cpu.fsrm,
            vector_bytes: vector_bytes(facts, signature.vendor),
            l2_kib: kib(cpu.caches.l2).unwrap_or(0),
            l3_kib: kib(cpu.caches.l3).unwrap_or(0),
            threads_on_l2: threads_on(2),
            threads_on_l3: threads_on(3),
            threads: (facts.leaf(1, 0).ebx >> 16 & 0xff).max(1) as u16,
        }
    }

    pub(super) fn l2(&self) -> u64 {
        u64::from(self.l2_kib) << 10
    }

    pub(super) fn l3(&self) -> u64 {
        u64::from(self.l3_kib) << 10
    }
}

/// Zeros where CPUID lists no cache at that level.
fn cache_leaf(facts: &CpuFacts, vendor: Vendor, level: u32) -> CpuidLeaf {
    let number = if vendor == Vendor::Intel { 4 } else { 0x8000_001d };
    let is_it = |leaf: &&CpuidLeaf| leaf.leaf == number && leaf.eax >> 5 & 7 == level;
    facts.cpuid.iter().find(is_it).copied().unwrap_or_default()
}

fn vector_bytes(facts: &CpuFacts, vendor: Vendor) -> u8 {
    let features = facts.leaf(7, 0).ebx;
    let (has_avx2, has_avx512) = (features >> 5 & 1 == 1, features >> 16 & 1 == 1);
    // Intel's earlier cores lower their clock for 512 bits. AVX-VNNI marks those that do not.
    let avoids_avx512 = vendor == Vendor::Intel && facts.leaf(7, 1).eax >> 4 & 1 == 0;
    if has_avx512 && !avoids_avx512 {
        64
    } else if has_avx2 {
        32
    } else {
        16
    }
}

/// For a model of family 6.
fn intel_divisor(model: u8) -> u8 {
    const NEHALEM_TO_BROADWELL: &[u8] = &[
        0x1a, 0x1e, 0x1f, 0x2e, 0x25, 0x2c, 0x2f, 0x2a, 0x2d, 0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46,
        0x3d, 0x47, 0x4f, 0x56,
    ];
    const SKYLAKE_AND_LATER: &[u8] = &[
        0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6, 0x66, 0x55, 0x6a, 0x6c, 0x7d, 0x7e, 0x9d, 0x8c, 0x8d,
        0xa7, 0x8f, 0xb7, 0xba, 0xbf, 0xcf, 0xaa, 0xac, 0xbd, 0xb5, 0xc5, 0xc6, 0xcc, 0xd5, 0xad,
        0xae, 0x8a, 0x97, 0x9a, 0xbe,
    ];
    if NEHALEM_TO_BROADWELL.contains(&model) {
        8
    } else if SKYLAKE_AND_LATER.contains(&model) {
        2
    } else {
        4
    }
}
