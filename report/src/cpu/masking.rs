//! Recognises a guest whose hypervisor shows an invented CPU model in place of the host's.

use super::signature::{Signature, Vendor};
use crate::facts::CpuFacts;

/// How the brands of QEMU's named models start (`target/i386/cpu.c`). No real CPU has such a
/// brand, and each model runs on its own generation or on any later one. Firecracker's "AMD EPYC"
/// and "Intel(R) Xeon(R) Processor" are not here, because they come with the host's signature.
pub const INVENTED_BRANDS: &[&str] = &[
    "QEMU Virtual CPU",
    "Common KVM processor",
    "Common 32-bit KVM processor",
    "AMD EPYC Processor",
    "AMD EPYC-",
    "AMD Opteron 240 (Gen 1",
    "AMD Opteron 22xx",
    "AMD Opteron 23xx",
    "AMD Opteron 62xx",
    "AMD Opteron 63xx",
    "Hygon Dhyana Processor",
    "Intel Atom Processor (",
    "Intel Celeron_4x0",
    "Intel Core 2 Duo P9xxx",
    "Intel Core i7 9xx",
    "Intel Core Processor (",
    "Intel Xeon E312xx",
    "Intel Xeon E3-12xx",
    "Intel Xeon Phi Processor (",
    "Intel Xeon Processor (",
    "Westmere E56xx",
];

/// QEMU's `core2duo` and `phenom` take the brands of real CPUs of 2007. In a guest, such a brand
/// is far more likely to be QEMU's.
const BORROWED_BRANDS: [&str; 2] =
    ["Intel(R) Core(TM)2 Duo CPU T7700", "AMD Phenom(tm) 9550 Quad-Core"];

pub(super) fn is_invented(brand: &str) -> bool {
    INVENTED_BRANDS.iter().any(|start| brand.starts_with(start))
}

/// Whether a guest with these facts runs on some other CPU than the one that it shows.
pub(super) fn is_masked(facts: &CpuFacts, signature: Signature, brand: &str) -> bool {
    is_invented(brand)
        || BORROWED_BRANDS.iter().any(|start| brand.starts_with(start))
        || has_a_later_feature(facts, signature)
}

/// Whether CPUID lists an instruction that came after the model that it names. A hypervisor can
/// hide instructions, so a missing one proves nothing.
fn has_a_later_feature(facts: &CpuFacts, signature: Signature) -> bool {
    let (features, more_features) = (facts.leaf(7, 0), facts.leaf(7, 1));
    let has = |register: u32, bit: u32| register >> bit & 1 == 1;
    let avx2 = has(features.ebx, 5);
    let clflushopt = has(features.ebx, 23);
    let clwb = has(features.ebx, 24);
    let sha = has(features.ebx, 29);
    let gfni = has(features.ecx, 8);
    let vaes = has(features.ecx, 9);
    let movdiri = has(features.ecx, 27);
    let serialize = has(features.edx, 14);
    let amx_fp16 = has(more_features.eax, 21);

    match signature.family_slug().as_str() {
        "zen" | "zen-plus" => clwb,
        "zen-2" => vaes,
        "zen-3" | "zen-3-plus" => gfni,
        "zen-4" => movdiri,
        "nehalem" | "westmere" | "sandy-bridge" | "ivy-bridge" => avx2,
        "haswell" | "broadwell" => clflushopt,
        "skylake" | "skylake-server" => gfni,
        "sunny-cove" | "willow-cove" | "cypress-cove" => serialize,
        "golden-cove" | "raptor-cove" => amx_fp16,
        // These are AMD's families before Zen, and Intel's Pentium 4.
        _ if signature.family == 0x0f => avx2,
        _ if signature.vendor == Vendor::Amd && signature.family < 0x17 => sha,
        _ => false,
    }
}
