//! Stored runs are derived again only when [`RULES`] rises, so a change of the rules must raise it.

use serde_json::{Value, json};

use super::*;
use crate::packing::unpack;

/// For each version of the rules, a hash of what they make of [`samples`]. Add a line for a new
/// version, and never change one that has been released.
const FINGERPRINTS: &[(i32, &str)] = &[
    (1, "432fea8a2f0455c4"),
    (2, "88d11bb51cae162e"),
    (3, "8898dd3bb7710fa0"),
    (4, "c5ae2c21e0362734"),
];

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../report/tests/fixtures");
const ZEN_3: &str = "reports/zen3-glibc2.36-both-windows.json";
const REAL_REPORTS: [&str; 6] = [
    "format-1.json",
    ZEN_3,
    "reports/zen3-glibc2.36-all-suites.json",
    "reports/zen3-glibc2.39.json",
    "reports/zen3-glibc2.39-both-windows.json",
    "reports/zen3-under-strace.json",
];

#[test]
fn the_version_rises_whenever_what_is_derived_changes() {
    let mut hash = Sha256::new();
    for sample in samples() {
        let report = Report::from_json(sample.to_string().as_bytes()).unwrap();
        let Derived { machine, summary, facets, digest, exclusion } = Derived::from(&report);
        let MachineFacts { slug, core_kind, platform } = machine;
        hash.update(json!([slug, core_kind, platform, summary, facets, exclusion]).to_string());
        // Unpacked, because another version of zstd may pack the same digest differently.
        hash.update(unpack(&digest).unwrap());
    }
    // Summaries hold the names of every CPU in this table, not only of the samples'.
    let models = include_str!("../../../report/data/models.tsv");
    models.lines().filter(|line| !line.starts_with('#')).for_each(|row| hash.update(row));

    let fingerprint = hex::encode(&hash.finalize()[..8]);
    assert!(FINGERPRINTS.is_sorted_by(|(earlier, _), (later, _)| earlier < later));
    assert_eq!(
        FINGERPRINTS.last(),
        Some(&(RULES, fingerprint.as_str())),
        "what is derived has changed: raise RULES, and add it to FINGERPRINTS with {fingerprint:?}"
    );
}

/// Real reports, and variants of one that lie on both sides of the rules' thresholds.
fn samples() -> Vec<Value> {
    let mut samples = Vec::from(REAL_REPORTS.map(fixture));
    let zen_3 = fixture(ZEN_3);
    for tenths in [10, 15, 16, 17, 19, 20, 21, 1_000_000] {
        samples.push(with_slowdown(&zen_3, tenths));
    }
    let mut bare = zen_3;
    (bare["sweeps"], bare["points"]) = (json!([]), json!([bare["points"][0]]));
    for cpuid in cpus() {
        bare["cpu"]["cpuid"] = cpuid;
        samples.push(bare.clone());
    }
    samples
}

fn fixture(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(format!("{FIXTURES}/{name}")).unwrap()).unwrap()
}

/// Every sweep but the controls is flat, except in a window that wraps over distance 0.
fn with_slowdown(report: &Value, tenths: u32) -> Value {
    let rate = |distance| if (16..4080).contains(&distance) { 2_000 * tenths } else { 20_000 };
    let mut report = report.clone();
    for sweep in report["sweeps"].as_array_mut().unwrap() {
        if !matches!(sweep["routine"].as_str(), Some("vector" | "non_temporal")) {
            sweep["mb_per_s"] = Value::from_iter((0..4096).map(rate));
        }
    }
    report
}

/// Each vendor's kinds of core, on bare metal, under a hypervisor and under each emulator.
fn cpus() -> Vec<Value> {
    let hosts = [
        ("", ""),
        ("KVMKVMKVM", ""),
        ("KVMKVMKVM", "AMD EPYC-Milan"),
        ("Microsoft Hv", ""),
        ("TCGTCGTCGTCG", ""),
        ("FEXIFEXIEMU", ""),
        ("", "VirtualApple"),
        ("", "Box64"),
    ];
    let vendors =
        [("AuthenticAMD", 0xb2_0f40), ("GenuineIntel", 0xb_0671), ("HygonGenuine", 0x90_0f11)];
    let mut cpus = Vec::new();
    for (vendor, signature) in vendors {
        for (hypervisor, brand) in hosts {
            for core_type in 0..3 {
                let [vendor_b, vendor_d, vendor_c, _] = registers(vendor);
                let [host_b, host_c, host_d, _] = registers(hypervisor);
                let is_guest = u32::from(!hypervisor.is_empty());
                cpus.push(json!([
                    leaf(0, [0x20, vendor_b, vendor_c, vendor_d]),
                    leaf(1, [signature, 0, is_guest << 31, 0]),
                    leaf(7, [0, 1 << 9, 0, 1 << 15]),
                    leaf(0x1a, [core_type << 29, 0, 0, 0]),
                    leaf(0x4000_0000, [0, host_b, host_c, host_d]),
                    leaf(0x8000_0002, registers(brand)),
                    leaf(0x8000_0026, [1 << 30, core_type << 28, 0, 0]),
                ]));
            }
        }
    }
    cpus
}

fn leaf(number: u32, [eax, ebx, ecx, edx]: [u32; 4]) -> Value {
    json!({"leaf": number, "subleaf": 0, "eax": eax, "ebx": ebx, "ecx": ecx, "edx": edx})
}

/// Text as CPUID gives it, padded with zeros.
fn registers(text: &str) -> [u32; 4] {
    let mut bytes = [[0; 4]; 4];
    bytes.as_flattened_mut()[..text.len()].copy_from_slice(text.as_bytes());
    bytes.map(u32::from_le_bytes)
}
