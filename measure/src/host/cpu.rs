//! CPUID and microcode of the core that this thread is pinned to.

use offsetbench_report::{CpuFacts, CpuidLeaf, Microcode};
use raw_cpuid::{CpuIdResult, cpuid};

use super::system::kernel_release;
use super::text_file::{field, read};

const MOST_SUBLEAVES: u32 = 8;

pub(crate) fn cpu_facts(cpu: usize) -> CpuFacts {
    let mut facts =
        from_cpuinfo(&read("/proc/cpuinfo").unwrap_or_default(), cpu, &kernel_release());
    facts.cpuid = leaves();
    facts
}

fn from_cpuinfo(cpuinfo: &str, cpu: usize, kernel: &str) -> CpuFacts {
    let mut blocks = cpuinfo.split("\n\n");
    let block = blocks
        .find(|block| field(block, "processor", ':') == Some(&cpu.to_string()))
        .unwrap_or_default();
    let flag =
        |name| field(block, "flags", ':').map(|flags| flags.split(' ').any(|flag| flag == name));
    let version: Vec<u32> = kernel.split(['.', '-']).map_while(|part| part.parse().ok()).collect();

    let microcode = field(block, "microcode", ':');
    CpuFacts {
        microcode: microcode.and_then(|level| Microcode::try_from(level.to_owned()).ok()),
        kernel_hypervisor: flag("hypervisor"),
        kernel_erms: flag("erms"),
        // Older kernels do not know the flag, so its absence says nothing.
        kernel_fsrm: flag("fsrm").filter(|&listed| listed || version >= vec![5, 6]),
        ..CpuFacts::default()
    }
}

pub(super) fn leaves() -> Vec<CpuidLeaf> {
    let read = |leaf, subleaf| {
        let CpuIdResult { eax, ebx, ecx, edx } = cpuid!(leaf, subleaf);
        CpuidLeaf { leaf, subleaf, eax, ebx, ecx, edx }
    };
    let (last_basic, last_extended) = (read(0, 0).eax, read(0x8000_0000, 0).eax);
    // Past its last leaf, a CPU may answer with another leaf's data, APIC id included.
    let exists = |&leaf: &u32| match leaf {
        0x4000_0000 => read(1, 0).ecx >> 31 == 1,
        0x8000_0000.. => leaf <= last_extended,
        _ => leaf <= last_basic,
    };
    let goes_on = |answer: &CpuidLeaf| match answer.leaf {
        _ if answer.subleaf == 0 => true,
        4 | 0x8000_001d => answer.eax & 0x1f != 0,
        7 => answer.subleaf <= read(7, 0).eax,
        0x8000_0026 => answer.ecx & 0xff00 != 0,
        _ => false,
    };
    let subleaves =
        |leaf| (0..MOST_SUBLEAVES).map(move |subleaf| read(leaf, subleaf)).take_while(goes_on);
    CpuFacts::LEAVES.iter().copied().filter(exists).flat_map(subleaves).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CPUINFO: &str = "processor\t: 1\nmicrocode\t: 0x1\nflags\t\t: fsrm\n\n\
                           processor\t: 12\nmicrocode\t: 0xa201009\nflags\t\t: sse hypervisor erms\n";

    #[test]
    fn the_facts_are_the_pinned_cpus_own() {
        let facts = from_cpuinfo(CPUINFO, 12, "5.10.0-8");
        assert_eq!(facts.microcode, Some(Microcode(0x0a20_1009)));
        assert_eq!((facts.kernel_erms, facts.kernel_fsrm), (Some(true), Some(false)));
        assert_eq!(facts.kernel_hypervisor, Some(true));
    }

    #[test]
    fn what_the_kernel_cannot_say_is_unknown() {
        assert_eq!(from_cpuinfo(CPUINFO, 12, "4.18.0-553.el8").kernel_fsrm, None);
        assert_eq!(from_cpuinfo("", 0, "6.8.0"), CpuFacts::default());
    }
}
