//! Every fact that a report holds about its machine. The consent prompt relies on "every".

use crate::cpu::{Cpu, family_name};
use crate::facts::{CpuFacts, LibcFacts, SystemFacts};
use crate::format::Report;
use crate::text::visible;
use crate::trial::{Side, Trial};
use crate::units::Size;

type LabelledFact = (&'static str, String);

/// Labels and values; a fact that is null reads "unknown".
pub fn fingerprint(report: &Report) -> Vec<(&'static str, String)> {
    let mut facts = cpu_facts(&report.cpu);
    facts.extend(system_facts(&report.system));
    facts.extend(report.trial.iter().flat_map(trial_facts));
    let (version, method) = (&report.client.version, report.client.method);
    facts.push((
        "Measured",
        format!("{}, by client {version} (method {method})", report.measured_on),
    ));
    facts
}

fn known(value: &Option<impl ToString>) -> String {
    value.as_ref().map_or_else(|| "unknown".into(), ToString::to_string)
}

fn yes_no(value: Option<bool>) -> String {
    known(&value.map(|yes| if yes { "yes" } else { "no" }))
}

// The patterns below name every field, so that a new fact cannot be left out of the prompt.

fn trial_facts(trial: &Trial) -> Vec<LabelledFact> {
    let Trial { matchup, ignored_tunables, timings } = trial;
    let describe = |side: &Side| match side {
        Side::Libc { .. } | Side::Loop { .. } => side.to_string(),
        Side::Build { build_id } => format!("a glibc with build id {build_id}"),
        Side::File { name, sha256 } => format!("a file named {name}, with SHA-256 {sha256}"),
    };
    let mut facts = vec![
        ("Trial", format!("{}, in {} cases", matchup.function.name(), timings.len())),
        ("Old side", describe(&matchup.old)),
        ("New side", describe(&matchup.new)),
    ];
    facts.extend(ignored_tunables.iter().map(|ignored| ("Ignored by glibc", ignored.to_string())));
    facts
}

fn cpu_facts(facts: &CpuFacts) -> Vec<LabelledFact> {
    let CpuFacts { cpuid, microcode, kernel_erms, kernel_fsrm, kernel_hypervisor } = facts;
    let cpu = Cpu::decode(facts);
    let family = cpu.names().microarchitecture.map(Into::into);
    let family = family.or_else(|| family_name(&cpu.signature.family_slug()));
    let stepping = match family {
        Some(family) if !cpu.masked => format!("{family}, {}", cpu.title()),
        _ => cpu.title(),
    };
    let flag = |cpuid, kernel| format!("CPUID {}, kernel {}", yes_no(Some(cpuid)), yes_no(kernel));
    let microcode = match (cpu.microcode, microcode) {
        (None, Some(placeholder)) => format!("unknown ({placeholder} is a placeholder)"),
        _ => known(&cpu.microcode),
    };
    let hypervisor = match (&cpu.hypervisor, kernel_hypervisor) {
        (Some(name), _) => format!(" ({name})"),
        (None, Some(true)) => " (as the kernel says)".to_owned(),
        (None, _) => String::new(),
    };
    let (l1d, l2, l3) = (known(&cpu.caches.l1d), known(&cpu.caches.l2), known(&cpu.caches.l3));
    vec![
        ("CPU", known(&cpu.brand.as_deref().map(visible))),
        ("Stepping", stepping),
        ("Microcode", microcode),
        ("ERMS", flag(cpu.erms, *kernel_erms)),
        ("FSRM", flag(cpu.fsrm, *kernel_fsrm)),
        (
            "Core kind",
            cpu.core_kind.map_or_else(|| "only one reported".into(), |kind| kind.to_string()),
        ),
        ("Caches", format!("L1d {l1d}, L2 {l2}, L3 {l3}")),
        ("Platform", format!("{}{hypervisor}", cpu.platform)),
        (
            "CPUID",
            format!(
                "{} raw leaves of {}: features, caches and core counts",
                cpuid.len(),
                known(&cpu.vendor_id)
            ),
        ),
    ]
}

fn system_facts(facts: &SystemFacts) -> Vec<LabelledFact> {
    let SystemFacts {
        kernel,
        distro,
        environment,
        libc,
        transparent_hugepages,
        governor,
        on_battery,
        cpu_quota,
        cpu_quota_percent,
        smt,
        speculative_store_bypass,
        mitigations_off,
        timer,
        timer_step_ns,
        vector_isa,
        malloc_offset,
        filesystem,
        huge_pages_granted,
        copying_threads,
        traced,
    } = facts;
    let quota = cpu_quota_percent.map(|percent| format!("{percent}% of one CPU"));
    let step = timer_step_ns.map(|ns| format!(", steps of {ns} ns")).unwrap_or_default();
    let granted =
        huge_pages_granted.map(|yes| format!("; granted to the pipe suite: {}", yes_no(Some(yes))));
    let mut facts = vec![
        ("Distribution", known(distro)),
        ("Kernel", known(kernel)),
        ("WSL2 or container", known(environment)),
    ];
    facts.extend(libc_facts(&libc.clone().unwrap_or_default()));
    facts.extend([
        ("malloc offset", known(&malloc_offset.map(|offset| format!("{:#x}", offset.index())))),
        ("Filesystem", known(filesystem)),
        ("Huge pages", known(transparent_hugepages) + &granted.unwrap_or_default()),
        ("Governor", known(governor)),
        ("On battery", yes_no(*on_battery)),
        ("CPU quota", quota.unwrap_or_else(|| yes_no(*cpu_quota))),
        ("SMT", yes_no(*smt)),
        ("Store bypass", known(speculative_store_bypass)),
        ("Mitigations off", yes_no(*mitigations_off)),
        ("Timer", known(timer) + &step),
        ("Vector loop", known(vector_isa)),
    ]);
    facts.extend(copying_threads.map(|count| ("Copying threads", count.to_string())));
    facts.extend(traced.map(|traced| ("Traced", yes_no(Some(traced)))));
    facts
}

fn libc_facts(facts: &LibcFacts) -> [LabelledFact; 3] {
    let LibcFacts {
        kind,
        version,
        package,
        rep_movsb_threshold,
        rep_movsb_stop_threshold,
        non_temporal_threshold,
        rep_stosb_threshold,
        memset_non_temporal_threshold,
        tunables,
        preload,
        foreign,
        build_id,
        largest_rep_movsb_threshold,
    } = facts;
    let build = match (kind, version, package) {
        (None, None, None) => known(kind),
        _ if *foreign == Some(true) => {
            format!("{} {}, not the system's own", known(kind), known(version))
        }
        _ => format!("{} {}, package {}", known(kind), known(version), known(package)),
    };
    let build_id = build_id.as_ref().map(|id| format!(", build id {id}")).unwrap_or_default();
    let thresholds = [
        ("rep movsb", rep_movsb_threshold),
        ("stop", rep_movsb_stop_threshold),
        ("non-temporal", non_temporal_threshold),
        ("rep stosb", rep_stosb_threshold),
        ("memset non-temporal", memset_non_temporal_threshold),
        ("rep movsb at its largest", largest_rep_movsb_threshold),
    ];
    let in_bytes = |size: Size| if size.is_never() { "never".into() } else { size.0.to_string() };
    let thresholds =
        thresholds.iter().filter_map(|&(name, &size)| Some(format!("{name} {}", in_bytes(size?))));
    let thresholds = thresholds.reduce(|all, next| format!("{all}, {next}"));
    [
        ("libc", build + &build_id),
        ("libc thresholds", known(&thresholds)),
        ("libc altered", format!("tunables {}, preload {}", yes_no(*tunables), yes_no(*preload))),
    ]
}
