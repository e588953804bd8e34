use std::collections::BTreeSet;
use std::fs;

use offsetbench_report::cpu::{
    CoreKind, Cpu, Platform, Signature, Vendor, family_name, is_zen_family, known_models,
};
use offsetbench_report::{CpuFacts, Size};
use serde_json::{Value, json};

use crate::builder::{Run, VERMEER_B0, leaf};

#[test]
#[ignore = "reads ../shared, which a user's clone lacks"]
fn every_dump_of_the_shared_data_decodes_to_its_expected_values() {
    let dumps = fs::read_to_string(crate::shared("cpuid.jsonl")).unwrap();
    assert_eq!(dumps.lines().count(), 274);
    for line in dumps.lines() {
        let (dump, facts): (Value, CpuFacts) =
            (serde_json::from_str(line).unwrap(), serde_json::from_str(line).unwrap());
        let (cpu, name) = (Cpu::decode(&facts), dump["name"].as_str().unwrap());
        let Signature { vendor, family, model, stepping } = cpu.signature;
        let decoded = [
            family.into(),
            model.into(),
            stepping.into(),
            cpu.caches.l2.map_or(0, |size| size.0 >> 10),
        ];
        for (key, decoded) in ["family", "model", "stepping", "l2_kib"].into_iter().zip(decoded) {
            // libcpuid writes -1 where it found no value.
            let expected = &dump["expected"][key];
            assert!(*expected == decoded || *expected == -1 && decoded > 0, "{name}: {key}");
        }
        assert!(name.starts_with(vendor.slug()) && cpu.brand.is_some(), "{name}");
        if name.starts_with("amd/zen") {
            let generation = name.split('/').nth(1).unwrap().replace('+', "plus");
            assert_eq!(cpu.signature.family_slug().replace('-', ""), generation, "{name}");
        }
    }
}

#[test]
#[ignore = "reads ../shared, which a user's clone lacks"]
fn every_confirmed_row_of_the_shared_data_has_its_name() {
    for line in fs::read_to_string(crate::shared("models.tsv")).unwrap().lines().skip(1) {
        let row: Vec<_> = line.split('\t').collect();
        if row[7].split([' ', ')']).any(|word| word == "M") || row[6] == "-" || row[5] == "unknown"
        {
            continue;
        }
        let (family, model) =
            (u16::from_str_radix(row[1], 16).unwrap(), u8::from_str_radix(row[2], 16).unwrap());
        let stepping = row[4].split('-').next().unwrap().parse().unwrap_or(15);
        let names = Signature { vendor: Vendor::from_id(row[0]), family, model, stepping }.names();
        assert_eq!(names.microarchitecture, Some(row[5]), "{line}");
        assert!(row[6].starts_with(names.codename.unwrap()), "{line}");
    }
}

#[test]
fn names_follow_the_stepping_and_are_never_guessed() {
    let named = |slug| {
        let signature = Signature::from_slug(slug).unwrap();
        (signature.family_slug(), signature.title())
    };
    assert_eq!(named("amd-19-21-2"), ("zen-3".into(), "Vermeer B2".into()));
    assert_eq!(named("amd-19-44-1"), ("zen-3-plus".into(), "Rembrandt stepping 1".into()));
    assert_eq!(named("intel-06-55-7").1, "Cascade Lake stepping 7");
    assert_eq!(named("amd-1b-02-0"), ("amd-1b".into(), "Model 02h stepping 0".into()));
    assert_eq!(
        ["zen-5", "amd-1b", "zen-9"].map(family_name),
        [Some("Zen 5".into()), Some("AMD family 1Bh".into()), None]
    );
}

#[test]
fn zen_is_told_by_the_signature() {
    let is_zen = |slug| Signature::from_slug(slug).unwrap().is_zen();
    assert!(["amd-17-01-1", "amd-19-21-0", "amd-1a-44-0"].into_iter().all(is_zen));
    assert!(
        !["amd-15-01-2", "amd-1b-00-0", "hygon-18-00-1", "intel-19-21-0"].into_iter().any(is_zen)
    );
    assert!(["zen", "zen-3-plus", "zen-6"].into_iter().all(is_zen_family));
    assert!(!["dhyana", "skylake", "amd-1b", "zenith"].into_iter().any(is_zen_family));
}

/// Links depend on these. One that leaves the list needs a redirect.
#[test]
fn family_slugs_stay() {
    let slugs: BTreeSet<_> =
        known_models().iter().map(|model| model.first().family_slug()).collect();
    insta::assert_snapshot!(Vec::from_iter(slugs).join("\n"));
}

#[test]
fn placeholder_microcode_is_unknown() {
    for (level, is_real) in [
        ("0x1", false),
        ("0x1000065", false),
        ("0xffffffff", false),
        ("0xa001119", false),
        ("0xa201016", true),
    ] {
        let run = Run::clean(VERMEER_B0).under(b"KVMKVMKVM\0\0\0").with("/cpu/microcode", level);
        assert_eq!(Cpu::decode(&run.report().cpu).microcode.is_some(), is_real, "{level}");
    }
}

#[test]
fn a_dense_core_and_its_own_cache_are_told_apart() {
    let run = Run::clean(0x00b2_0f40)
        .with("/cpu/cpuid/-", leaf(0x8000_0026, [1 << 30, 1 << 28, 0x100, 0]))
        .with("/cpu/cpuid/-", leaf(0x8000_0000, [0x8000_0028, 0, 0, 0]))
        .with("/cpu/cpuid/-", leaf(0x8000_001d, [3 << 5 | 3, 15 << 22 | 63, 8191, 0]));
    let cpu = Cpu::decode(&run.report().cpu);
    assert_eq!((cpu.core_kind, cpu.caches.l3), (Some(CoreKind::Efficiency), Some(Size::mib(8))));
}

pub(crate) const VENDOR_IDS: [&str; 4] =
    ["AuthenticAMD", "GenuineIntel", "HygonGenuine", "CentaurHauls"];

/// `leaves`, with the first of each range replaced by one that names the vendor or claims them all.
pub(crate) fn under_vendor(vendor_id: &str, leaves: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let (words, _) = vendor_id.as_bytes().as_chunks();
    let [ebx, edx, ecx] = [0, 1, 2].map(|index| u32::from_le_bytes(words[index]));
    let ranges = [leaf(0, [0x20, ebx, ecx, edx]), leaf(0x8000_0000, [0x8000_0028, 0, 0, 0])];
    let is_other = |leaf: &Value| leaf["leaf"] != 0 && leaf["leaf"] != 0x8000_0000_u32;
    ranges.into_iter().chain(leaves.into_iter().filter(is_other)).collect()
}

#[test]
fn a_cache_with_too_many_sets_has_no_size() {
    let level_2 = |sets_less_one| [2 << 5 | 3, 7 << 22 | 63, sets_less_one, 0];
    for vendor_id in VENDOR_IDS {
        let size = |registers| {
            let cpuid = under_vendor(vendor_id, [leaf(4, registers), leaf(0x8000_001d, registers)]);
            Cpu::decode(&serde_json::from_value(json!({"cpuid": cpuid})).unwrap()).caches.l2
        };
        assert_eq!(size(level_2(1023)), Some(Size::kib(512)), "{vendor_id}");
        assert_eq!(size(level_2(u32::MAX)), None, "{vendor_id}");
    }
}

#[test]
fn amd_has_three_kinds_of_core() {
    let kind = |core_type: u32| {
        let topology = leaf(0x8000_0026, [1 << 30, core_type << 28, 0x100, 0]);
        Cpu::decode(&Run::clean(0x00b8_0f00).with("/cpu/cpuid/-", topology).report().cpu).core_kind
    };
    assert_eq!(
        [0, 1, 2, 3].map(kind),
        [Some(CoreKind::Performance), Some(CoreKind::Efficiency), Some(CoreKind::LowPower), None]
    );
}

#[test]
fn a_7940h_has_no_unlike_cores_whatever_it_claims() {
    let topology = leaf(0x8000_0026, [1 << 30, 0, 0x100, 0]);
    let run = Run::clean(0x00a7_0f41).with("/cpu/cpuid/-", topology);
    assert_eq!(Cpu::decode(&run.report().cpu).core_kind, None);
}

#[test]
fn xen_pv_is_virtual_though_cpuid_does_not_say_so() {
    let cpu =
        Cpu::decode(&Run::clean(VERMEER_B0).with("/cpu/kernel_hypervisor", true).report().cpu);
    assert_eq!((cpu.platform, cpu.masked), (Platform::Virtual, false));
}

/// It sets no hypervisor bit, and pads its brand on the left.
#[test]
fn box64_is_an_emulator() {
    for brand in ["Box64 on Cortex-A76 @2.40 GHz", "Box64 v0.4.0 on Neoverse-N1 @3.00 GHz"] {
        let run = Run::clean(0x0087_0f1c).branded(&format!("{brand:>48}"));
        assert_eq!(Cpu::decode(&run.report().cpu).platform, Platform::Emulated, "{brand}");
    }
}
