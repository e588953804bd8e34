//! Chooses the core to measure, within the affinity mask given.

use std::{fmt, io};

use anyhow::{Context, Result, bail};
use offsetbench_report::cpu::{CoreKind, Cpu};
use offsetbench_report::{CpuFacts, Size};
use rustix::thread::sched_getcpu;

use super::affinity::{allowed_cpus, pin_thread};
use super::cpu;
use super::text_file::read;
use crate::interface::BadOption;

pub(crate) struct ChosenCores {
    pub(crate) pinned: usize,
    /// Every CPU in the affinity mask, the pinned one included.
    pub(crate) allowed: Vec<usize>,
    /// A second allowed CPU, if possible on another core of the same kind.
    pub(crate) partner: Option<usize>,
    /// On a chip with unlike cores: which was measured, and how to measure the others.
    pub(crate) unlike: Option<String>,
}

/// Only desktop chips mix cores, and visiting hundreds of them would take long.
const MOST_VISITED: usize = 64;

#[derive(Clone, Copy, PartialEq)]
struct CoreClass {
    core: Option<CoreKind>,
    l3: Option<Size>,
}

#[derive(Clone, Copy)]
struct Core {
    cpu: usize,
    kind: CoreClass,
}

impl fmt::Display for CoreClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(core) = self.core {
            write!(f, "{core} ")?;
        }
        match self.l3 {
            Some(l3) => write!(f, "core with {l3} of L3"),
            None => write!(f, "core"),
        }
    }
}

impl ChosenCores {
    pub(crate) fn pin_here() -> io::Result<()> {
        pin_thread(sched_getcpu())
    }

    pub(crate) fn pin(wanted: Option<usize>) -> Result<Self> {
        let allowed = allowed_cpus().context("cannot read the CPU affinity mask")?;
        if let Some(cpu) = wanted.filter(|cpu| !allowed.contains(cpu)) {
            bail!(BadOption(format!(
                "--cpu {cpu}: this process may use only CPUs {}",
                ranges(&allowed)
            )));
        }
        let current = sched_getcpu();
        let mut cores = Vec::new();
        for (index, &cpu) in allowed.iter().enumerate() {
            if index < MOST_VISITED || cpu == current || Some(cpu) == wanted {
                cores.extend(visit(cpu));
            }
        }
        let chosen = choose(&cores, wanted, current).context("cannot pin this process to a CPU")?;
        let pinned = chosen.cpu;
        pin_thread(pinned).with_context(|| format!("cannot pin this process to CPU {pinned}"))?;
        Ok(Self {
            pinned,
            allowed,
            partner: partner_of(chosen, &cores),
            unlike: unlike_note(chosen, &cores),
        })
    }
}

fn visit(cpu: usize) -> Option<Core> {
    pin_thread(cpu).ok()?;
    let decoded = Cpu::decode(&CpuFacts { cpuid: cpu::leaves(), ..CpuFacts::default() });
    Some(Core { cpu, kind: CoreClass { core: decoded.core_kind, l3: decoded.caches.l3 } })
}

/// The CPU asked for, else a performance core, else the one that the scheduler found free.
fn choose(cores: &[Core], wanted: Option<usize>, current: usize) -> Option<Core> {
    let candidates = cores.iter().filter(|core| wanted.is_none_or(|cpu| cpu == core.cpu));
    let is_efficient = |core: &Core| core.kind.core == Some(CoreKind::Efficiency);
    candidates.min_by_key(|core| (is_efficient(core), core.cpu != current)).copied()
}

fn partner_of(chosen: Core, cores: &[Core]) -> Option<usize> {
    let topology = |cpu, fact| read(format!("/sys/devices/system/cpu/cpu{cpu}/{fact}"));
    let shares = |core: &Core, fact| {
        let theirs = topology(core.cpu, fact);
        theirs.is_some() && theirs == topology(chosen.cpu, fact)
    };
    let others = cores.iter().filter(|core| core.cpu != chosen.cpu);
    let best = others.min_by_key(|core| {
        let same_core = shares(core, "topology/thread_siblings_list");
        let same_l3 = shares(core, "cache/index3/shared_cpu_list");
        (same_core, core.kind != chosen.kind, !same_l3)
    });
    best.map(|core| core.cpu)
}

fn unlike_note(chosen: Core, cores: &[Core]) -> Option<String> {
    let how = match cores.iter().find(|core| core.kind != chosen.kind) {
        Some(other) => format!("--cpu {} measures the {}", other.cpu, other.kind),
        None if chosen.kind.core.is_some() => {
            "the other kind is outside this process's affinity mask".to_owned()
        }
        None => return None,
    };
    Some(format!("This chip has unlike cores. CPU {} is the {}; {how}.\n", chosen.cpu, chosen.kind))
}

fn ranges(cpus: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    cpus.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hybrid_chip_is_measured_on_a_performance_core_and_names_the_other() {
        let core = |cpu, kind| Core { cpu, kind: CoreClass { core: Some(kind), l3: None } };
        let cores = [core(2, CoreKind::Performance), core(17, CoreKind::Efficiency)];
        let chosen = choose(&cores, None, 17).unwrap();
        assert_eq!(chosen.cpu, 2);
        let note = unlike_note(chosen, &cores).unwrap();
        assert!(note.contains("CPU 2 is the performance core; --cpu 17 measures the efficiency"));
        assert_eq!(choose(&cores, Some(17), 2).unwrap().cpu, 17);
    }

    #[test]
    fn like_cores_need_no_note_and_a_mask_may_have_gaps() {
        let kind = CoreClass { core: None, l3: Some(Size::mib(32)) };
        let cores = [3, 4, 9].map(|cpu| Core { cpu, kind });
        let chosen = choose(&cores, None, 9).unwrap();
        assert_eq!((chosen.cpu, unlike_note(chosen, &cores)), (9, None));
        assert_eq!(ranges(&[3, 4, 9]), "3-4,9");
    }
}
