//! How vendors number their CPUs.

use offsetbench_report::cpu::{Signature, Vendor};

const VENDOR_IDS: [&str; 4] = ["AuthenticAMD", "GenuineIntel", "HygonGenuine", "CentaurHauls"];

/// CPUID's vendor string, if `word` is one in any case.
pub(super) fn vendor_id(word: &str) -> Option<&'static str> {
    VENDOR_IDS.into_iter().find(|id| id.eq_ignore_ascii_case(word))
}

pub(crate) fn vendor_of_id(word: &str) -> Option<Vendor> {
    vendor_id(word).map(Vendor::from_id)
}

/// "AMD64" is no sign of AMD, but only Windows on an Intel says "Intel64".
pub(super) fn vendor_of_company(word: &str) -> Option<Vendor> {
    let names = [
        ("AMD", Vendor::Amd),
        ("Advanced", Vendor::Amd),
        ("Intel", Vendor::Intel),
        ("Intel64", Vendor::Intel),
        ("Hygon", Vendor::Hygon),
    ];
    names.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, vendor)| vendor)
}

/// Whose x86-64 CPUs have this family.
pub(crate) fn vendors_of_family(family: u16) -> &'static [Vendor] {
    match family {
        0x06 | 0x13 => &[Vendor::Intel],
        0x07 => &[Vendor::Other],
        0x0f | 0x12 => &[Vendor::Amd, Vendor::Intel],
        0x10 | 0x11 | 0x14..=0x17 | 0x19 | 0x1a => &[Vendor::Amd],
        0x18 => &[Vendor::Hygon],
        _ => &[],
    }
}

/// From a number that may be leaf 1's EAX. `None` unless it has the shape of a signature from
/// 2008 or later, in a family that tells the vendor.
pub(crate) fn from_leaf_1(number: u64) -> Option<Signature> {
    const RESERVED: u32 = 0xf000_f000;
    // Windows's ProcessorId has EDX in its upper half.
    let eax = number as u32;
    let (extended_family, base_family) = (eax >> 20, eax >> 8 & 0xf);
    let is_shaped = eax & RESERVED == 0
        && eax > 0xffff
        && (base_family == 0xf || (base_family == 6 && extended_family == 0));
    let signature = Signature::from_eax(Vendor::Other, eax);
    match *vendors_of_family(signature.family) {
        [vendor] if is_shaped => Some(Signature { vendor, ..signature }),
        _ => None,
    }
}
