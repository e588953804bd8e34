//! The phrases for CPUs, ways, conditions and changes.

use offsetbench_report::Size;
use offsetbench_report::analysis::{Job, Tunable};
use offsetbench_report::glibc::{Release, Way};

use crate::cohort::{Condition, Impact, PooledCpu, Proposal};
use crate::document::words::{listed, times};

/// Such as "Milan B1, 32 MiB L3, virtual".
pub(super) fn cpu_name(cpu: &PooledCpu) -> String {
    let cache = cpu.l3.map(|size| format!(", {size} L3")).unwrap_or_default();
    format!("{}{cache}, {}", cpu.signature.title(), cpu.platform)
}

pub(super) fn function(job: Job) -> &'static str {
    match job {
        Job::Copy => "memcpy",
        Job::Fill => "memset",
    }
}

pub(super) fn way_name(job: Job, way: Way) -> &'static str {
    match (job, way) {
        (_, Way::Vector) => "vector",
        (Job::Copy, Way::Rep) => "rep movsb",
        (Job::Fill, Way::Rep) => "rep stosb",
        (_, Way::NonTemporal) => "non-temporal",
    }
}

pub(super) fn condition_name(condition: Condition) -> String {
    match condition {
        Condition::Repeated => "repeated".into(),
        Condition::ThenRead => "then read".into(),
        Condition::AllCores => "all cores".into(),
        Condition::Fresh => "fresh pages".into(),
        Condition::At(distance) => format!("distance {}", distance.index()),
    }
}

/// Such as "from 2 KiB to 16 KiB".
pub(super) fn movement(proposal: &Proposal) -> String {
    let current: Vec<_> = proposal.current.iter().map(Size::to_string).collect();
    format!("from {} to {}", current.join(" or "), proposal.setting.value)
}

/// Such as "At worst 1.2x slower: 8 MiB, repeated (3 machines on 3 networks).".
pub(super) fn loss(impact: &Impact) -> String {
    match &impact.largest_loss {
        Some(setback) if times(setback.factor) != times(1.0) => format!(
            "At worst {} slower: {}, {} ({}).",
            times(setback.factor),
            setback.contest.size,
            condition_name(setback.contest.condition),
            setback.support
        ),
        _ => "No slower in any case that was timed.".into(),
    }
}

/// What to put in `GLIBC_TUNABLES`. `None` where it takes a patch.
pub(super) fn tunables(proposal: &Proposal, glibc: Release) -> Option<String> {
    let each = proposal.setting.values().map(|(kind, value)| {
        Some(format!("{}={}", glibc.tunable(kind)?, value.min(Tunable::LARGEST_VALUE).0))
    });
    let settings = each.collect::<Option<Vec<_>>>()?;
    (!proposal.waits_for_one_page).then(|| settings.join(":"))
}

/// The tunable's name and value, or why there is none.
pub(super) fn remedy(proposal: &Proposal, glibc: Release) -> String {
    tunables(proposal, glibc).unwrap_or_else(|| {
        let values = proposal.setting.values();
        let values: Vec<_> =
            values.map(|(kind, value)| format!("{} to {value}", kind.glibc_name())).collect();
        let when =
            if proposal.waits_for_one_page { "Only with that patch" } else { "Takes a patch" };
        format!("{when}: set {}.", listed(&values))
    })
}
