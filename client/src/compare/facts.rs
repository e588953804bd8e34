//! The facts about the machine that differ between two runs.

use offsetbench_report::cpu::Cpu;
use offsetbench_report::{Report, Text};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ComparedFact {
    Cpu,
    CoreKind,
    Platform,
    Microcode,
    Erms,
    Fsrm,
    Distribution,
    Kernel,
    Libc,
    BuildId,
    Tunables,
    Preload,
    Governor,
    OnBattery,
}

pub(super) struct FactChange {
    pub(super) fact: ComparedFact,
    pub(super) before: String,
    pub(super) after: String,
}

impl ComparedFact {
    const ALL: [Self; 14] = [
        Self::Cpu,
        Self::CoreKind,
        Self::Platform,
        Self::Microcode,
        Self::Erms,
        Self::Fsrm,
        Self::Distribution,
        Self::Kernel,
        Self::Libc,
        Self::BuildId,
        Self::Tunables,
        Self::Preload,
        Self::Governor,
        Self::OnBattery,
    ];

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Cpu => "CPU",
            Self::CoreKind => "core kind",
            Self::Platform => "platform",
            Self::Microcode => "microcode",
            Self::Erms => "ERMS",
            Self::Fsrm => "FSRM",
            Self::Distribution => "distribution",
            Self::Kernel => "Linux",
            Self::Libc => "libc build",
            Self::BuildId => "libc build id",
            Self::Tunables => "tunables set",
            Self::Preload => "preload",
            Self::Governor => "governor",
            Self::OnBattery => "on battery",
        }
    }

    /// Whether a change in it is an update that could fix or cause a window.
    pub(super) fn is_update(self) -> bool {
        matches!(self, Self::Microcode | Self::Kernel | Self::Libc)
    }

    fn value(self, report: &Report, cpu: &Cpu) -> Option<String> {
        let text = |text: &Option<Text>| text.as_ref().map(Text::to_string);
        let yes_no = |yes: bool| if yes { "yes".to_owned() } else { "no".to_owned() };
        let system = &report.system;
        match self {
            Self::Cpu => Some(match &cpu.brand {
                Some(brand) => format!("{brand} ({})", cpu.signature),
                None => cpu.signature.to_string(),
            }),
            Self::CoreKind => cpu.core_kind.map(|kind| kind.to_string()),
            Self::Platform => Some(cpu.platform.to_string()),
            Self::Microcode => cpu.microcode.map(String::from),
            Self::Erms => Some(yes_no(cpu.erms)),
            Self::Fsrm => Some(yes_no(cpu.fsrm)),
            Self::Distribution => text(&system.distro),
            Self::Kernel => text(&system.kernel),
            Self::Libc => system.libc.as_ref()?.build(),
            Self::BuildId => text(&system.libc.as_ref()?.build_id),
            Self::Tunables => system.libc.as_ref()?.tunables.map(yes_no),
            Self::Preload => system.libc.as_ref()?.preload.map(yes_no),
            Self::Governor => text(&system.governor),
            Self::OnBattery => system.on_battery.map(yes_no),
        }
    }
}

/// A fact that one of the runs does not know is not known to have changed.
pub(super) fn changes(before: &Report, after: &Report) -> Vec<FactChange> {
    let (cpu_before, cpu_after) = (Cpu::decode(&before.cpu), Cpu::decode(&after.cpu));
    let change = |fact: ComparedFact| {
        let before = fact.value(before, &cpu_before)?;
        let after = fact.value(after, &cpu_after)?;
        (before != after).then_some(FactChange { fact, before, after })
    };
    ComparedFact::ALL.into_iter().filter_map(change).collect()
}
