//! Guests whose hypervisor shows an invented CPU.

use std::fs;

use offsetbench_report::analysis::Analysis;
use offsetbench_report::cpu::{Cpu, INVENTED_BRANDS, Platform};
use offsetbench_report::{CpuFacts, Status, Summary};

use crate::builder::{Run, fixture};

const KVM: &[u8; 12] = b"KVMKVMKVM\0\0\0";
const NAPLES: u32 = 0x0080_0f12;

#[test]
fn a_guest_with_a_qemu_model_keeps_its_verdicts_and_gets_no_names() {
    for (signature, brand) in [
        (0x0006_0fb1, "QEMU Virtual CPU version 2.5+"),
        (0x0000_0f61, "Common KVM processor"),
        (NAPLES, "AMD EPYC Processor (with IBPB)"),
        (0x00a0_0f11, "AMD EPYC-Milan-v2 Processor"),
        // These two stand beside the vendor of their host, which is AMD.
        (0x0003_06c4, "Intel Core Processor (Haswell)"),
        (0x0000_06fb, "Intel(R) Core(TM)2 Duo CPU     T7700  @ 2.40GHz"),
    ] {
        let report = Run::affected(signature).under(KVM).branded(brand).report();
        let Summary { cpu, verdicts, .. } = Summary::of(&report);
        assert!(cpu.masked, "{brand}");
        assert_eq!((cpu.microarchitecture, cpu.codename), (None, None), "{brand}");
        assert_eq!(verdicts.cpu.status, Status::Affected, "{brand}");
        assert_eq!(Analysis::of(&report).exclusion, None, "{brand}");
    }
}

#[test]
fn an_invented_brand_gives_away_a_hypervisor_that_hides_itself() {
    let cpu = Cpu::decode(&Run::clean(NAPLES).branded("AMD EPYC Processor").report().cpu);
    assert_eq!((cpu.platform, cpu.masked), (Platform::Virtual, true));
}

#[test]
fn instructions_that_the_model_never_had_show_that_it_is_invented() {
    assert!(Cpu::decode(&fixture("sapphire-rapids").cpu).masked, "it is shown as a Rocket Lake");
    let guest = Run::affected(NAPLES).under(KVM).branded("AMD EPYC");
    assert!(!Cpu::decode(&guest.report().cpu).masked);
    let with_clwb = guest.with("/cpu/cpuid/2/ebx", 1 << 24);
    assert!(Cpu::decode(&with_clwb.report().cpu).masked);
}

#[test]
fn a_guest_that_shows_its_hosts_signature_is_not_masked() {
    for name in ["format-1", "skylake", "zen2-erms", "zen4", "reports/zen3-glibc2.39"] {
        let cpu = Cpu::decode(&fixture(name).cpu);
        assert_eq!((cpu.platform, cpu.masked), (Platform::Virtual, false), "{name}");
    }
}

#[test]
#[ignore = "reads ../shared, which a user's clone lacks"]
fn no_cpu_of_the_shared_data_is_masked_when_it_is_passed_through_to_a_guest() {
    let mut masked = Vec::new();
    for line in fs::read_to_string(crate::shared("cpuid.jsonl")).unwrap().lines() {
        let mut facts: CpuFacts = serde_json::from_str(line).unwrap();
        facts.kernel_hypervisor = Some(true);
        let cpu = Cpu::decode(&facts);
        masked.extend(cpu.brand.filter(|_| cpu.masked));
    }
    assert_eq!(masked, ["QEMU Virtual CPU version (cpu64-rhel6)"]);

    let products = fs::read_to_string(crate::shared("products.tsv")).unwrap();
    for brand in INVENTED_BRANDS {
        assert!(!products.contains(brand), "{brand}");
    }
}
