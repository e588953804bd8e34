//! The case for a change in glibc on one family. Its text is a mail for glibc's developers.

use offsetbench_report::analysis::Job;
use offsetbench_report::cpu::{Platform, Signature};
use offsetbench_report::glibc::Release;
use offsetbench_report::{Size, Suite, ThresholdKind};

use super::evidence::{HOW_TO_READ_RATIOS, SPEED_COLUMNS, loop_tables, speed_table};
use super::page::{choices_in_words, sampling_note};
use super::picture::picture;
use super::statements::{cpu_grid, one_page_grid};
use super::words::{cpu_name, tunables};
use crate::cohort::{CONFIRMING_NETWORKS, Impact, PooledCpu, Ruling};
use crate::document::model::{Block, Document};
use crate::document::words::{counted, family_title, listed, paragraph};

/// A program that shows the windows and times glibc, with nothing of ours.
const REPRODUCER: &str = include_str!("../../../../templates/copies.c");

/// A mail has whole tables for this many CPUs. The others have them on their own pages.
const MOST_IN_DETAIL: usize = 2;

const ONE_PAGE: &str = "copy one page at a time in the non-temporal loop";
const WHY_ONE_PAGE: &str = "Above non_temporal_threshold, memmove-vec-unaligned-erms.S copies two or four pages in turn \
     (commit 1a8605b6cd), to lessen 4K aliasing. Here that is slow when the destination lies up \
     to a few hundred bytes past the source, modulo 4096, and the same stores to one page at a \
     time are not. No tunable chooses the loop, so this takes a patch.";

impl Document {
    pub(in crate::document) fn add_case(
        &mut self,
        all: &[PooledCpu],
        family: &str,
        glibc: Release,
    ) {
        let shown = all.iter().filter(|cpu| !cpu.is_rare);
        let (own, others): (Vec<_>, Vec<_>) =
            shown.partition(|cpu| cpu.signature.family_slug() == family);
        let needs_one_page = own.iter().any(|cpu| cpu.needs_one_page);

        let mut changes = vec![Block::Answer(answer(&own, family, glibc))];
        changes.extend(needs_one_page.then(|| Block::Paragraph(WHY_ONE_PAGE.into())));
        changes.extend(rep_movsb_today(&own, glibc).map(Block::Paragraph));
        changes.push(Block::Grid(cpu_grid(&own, glibc, false)));
        changes.extend(sampling_note(&own));
        changes.extend(scope(&own).map(Block::Paragraph));
        self.add("changes", "What to change", changes);

        let pictures = Block::Charts(own.iter().map(|cpu| picture(cpu, glibc)).collect());
        let in_words = own.iter().map(|cpu| choices_in_words(cpu));
        self.add(
            "choices",
            "glibc's choices beside the fastest",
            [pictures].into_iter().chain(in_words),
        );
        self.add("evidence", "Measurements", evidence(&own));
        if needs_one_page {
            self.add(
                "others",
                "One page at a time on other CPUs",
                [Block::Grid(one_page_grid(&others))],
            );
        }
        self.add(
            "missing",
            "What is missing",
            missing(&own, &others).into_iter().map(Block::Paragraph),
        );
        self.add("reproduce", "To reproduce it", reproduction(&own, glibc));
        let text = self.to_text();
        let (_title, body) = text.split_once('\n').unwrap_or_default();
        self.freeze_text(format!(
            "{}\n{body}",
            paragraph(&format!("Subject: [RFC] x86: {}", self.title))
        ));
    }
}

fn answer(cpus: &[&PooledCpu], family: &str, glibc: Release) -> String {
    let family = family_title(family);
    if cpus.iter().all(|cpu| cpu.defaults.is_empty()) {
        return format!(
            "There is too little evidence to judge glibc {glibc}'s defaults on {family}."
        );
    }
    let patched = cpus.iter().filter(|cpu| cpu.needs_one_page);
    let mut changes =
        Vec::from_iter(change(ONE_PAGE, cpus, patched.map(|&cpu| (cpu, cpu.one_page.as_ref()))));
    for kind in ThresholdKind::ALL {
        let proposals = || cpus.iter().filter_map(|&cpu| Some((cpu, cpu.proposal(kind)?)));
        let mut values: Vec<_> = proposals().map(|(_, proposal)| proposal.setting.value).collect();
        values.sort_unstable();
        values.dedup();
        let values: Vec<_> = values.iter().map(Size::to_string).collect();
        let what = format!("set {} to {}", kind.glibc_name(), values.join(" or "));
        changes.extend(change(&what, cpus, proposals().map(|(cpu, own)| (cpu, Some(&own.impact)))));
    }
    if changes.is_empty() {
        return format!(
            "These measurements call for no change to glibc {glibc}'s defaults on {family}."
        );
    }
    format!("On {family}, glibc {glibc} should {}.", listed(&changes))
}

/// `what`, with where it holds and how surely. `None` if it holds nowhere.
fn change<'a>(
    what: &str,
    all: &[&PooledCpu],
    called_for: impl Iterator<Item = (&'a PooledCpu, Option<&'a Impact>)>,
) -> Option<String> {
    let (cpus, impacts): (Vec<_>, Vec<_>) = called_for.unzip();
    let mut limits = Vec::new();
    if cpus.len() < all.len() {
        let names: Vec<_> = cpus.iter().map(|cpu| cpu_name(cpu)).collect();
        limits.push(format!("only on {}", names.join("; ")));
    }
    if !impacts.into_iter().flatten().any(Impact::is_a_confirmed_gain) {
        limits.push("not confirmed".into());
    }
    let limits =
        if limits.is_empty() { String::new() } else { format!(" ({})", limits.join("; ")) };
    (!cpus.is_empty()).then(|| format!("{what}{limits}"))
}

/// Without it a reader cannot tell whether "no" asks for a change.
fn rep_movsb_today(cpus: &[&PooledCpu], glibc: Release) -> Option<String> {
    let mut defaults = cpus.iter().flat_map(|cpu| &cpu.defaults).peekable();
    defaults.peek()?;
    let is_used = defaults.any(|(strategy, _)| strategy.rep_movsb_sizes().is_some());
    let uses = if is_used { "uses" } else { "does not use" };
    Some(format!("As it is, glibc {glibc} {uses} rep movsb on these CPUs."))
}

/// By the numbers that glibc itself would test, since a name can be mistaken.
fn scope(cpus: &[&PooledCpu]) -> Option<String> {
    let identity = |cpu: &&PooledCpu| {
        let Signature { family, model, stepping, .. } = cpu.signature;
        format!(
            "{} is family {family:X}h, model {model:X}h, stepping {stepping}",
            cpu.signature.title()
        )
    };
    let mut identities: Vec<_> = cpus.iter().map(identity).collect();
    identities.dedup();
    let has_proposal = cpus.iter().any(|cpu| !cpu.proposals.is_empty());
    let place = if has_proposal {
        " The thresholds are set in sysdeps/x86/dl-cacheinfo.h, where a new value can be kept to \
         these models, so that no other CPU changes."
    } else {
        ""
    };
    (!cpus.is_empty()).then(|| format!("By CPUID, {}.{place}", identities.join("; ")))
}

fn evidence(cpus: &[&PooledCpu]) -> Vec<Block> {
    let mut detailed = cpus.to_vec();
    detailed.sort_by_key(|cpu| std::cmp::Reverse((cpu.has_change(), cpu.support)));
    let mut blocks = Vec::new();
    for cpu in detailed.into_iter().take(MOST_IN_DETAIL) {
        blocks.extend(loop_tables(cpu));
        blocks.extend([Job::Copy, Job::Fill].map(|job| speed_table(cpu, job)));
    }
    let more =
        if cpus.len() > MOST_IN_DETAIL { " Each stepping's page has its own tables." } else { "" };
    blocks.push(Block::Note(format!("{HOW_TO_READ_RATIOS} {SPEED_COLUMNS}{more}")));
    blocks
}

/// What a reviewer would ask for, and how to get it.
fn missing(own: &[&PooledCpu], others: &[&PooledCpu]) -> Vec<String> {
    if own.is_empty() {
        return vec![
            "No machine of this family has timed the thresholds. A default run does.".into(),
        ];
    }
    let lacks =
        |suite: Suite| own.iter().all(|cpu| cpu.contests.keys().all(|one| one.suite() != suite));
    let mut missing = Vec::new();
    for cpu in own {
        if cpu.support.networks < CONFIRMING_NETWORKS {
            let more = counted(CONFIRMING_NETWORKS - cpu.support.networks, "more network");
            missing.push(format!("{}: runs from {more}, to confirm any finding.", cpu_name(cpu)));
        } else if cpu.rep_movsb_ruling == Ruling::TooLittleEvidence {
            missing.push(format!("{}: more runs, until they agree on rep movsb.", cpu_name(cpu)));
        }
        if cpu.defaults.is_empty() {
            missing.push(format!(
                "{}: the caches and vendor from which glibc's defaults follow.",
                cpu_name(cpu)
            ));
        }
    }
    for (is_missing, what) in [
        (
            own.iter().all(|cpu| cpu.platform != Platform::BareMetal),
            "Bare metal: every machine here is a guest, and shares its L3.",
        ),
        (
            lacks(Suite::LARGE_COPY),
            "The loops at glibc's real sizes, and fresh pages: offsetbench --suite large-copy.",
        ),
        (lacks(Suite::ALL_CORES), "Several threads at once: offsetbench --suite all-cores."),
        (
            own.iter().any(|cpu| cpu.needs_one_page)
                && others.iter().all(|cpu| cpu.one_page.is_none()),
            "Other CPUs, to show what they would lose by one page at a time.",
        ),
    ] {
        missing.extend(is_missing.then(|| what.to_owned()));
    }
    missing
}

fn reproduction(cpus: &[&PooledCpu], glibc: Release) -> Vec<Block> {
    let mut commands = vec![
        "cc -O3 -mavx2 -o copies copies.c".to_owned(),
        "./copies 16384".into(),
        format!("./copies {}", past_the_threshold(cpus).0),
    ];
    for proposal in cpus.iter().flat_map(|cpu| &cpu.proposals) {
        let Some((setting, size)) = tunables(proposal, glibc).zip(proposal.best_size) else {
            continue;
        };
        let plain = format!("./copies {} read", size.0);
        let tuned = format!("GLIBC_TUNABLES={setting} {plain}");
        if !commands.contains(&tuned) {
            commands.extend([plain, tuned]);
        }
    }
    let how = format!(
        "Save the program below as copies.c. Its memset and memcpy are those of the machine's own \
         glibc, so run it on {glibc}. A window shows as a column that falls at distance 16."
    );
    vec![
        Block::Paragraph(how),
        Block::Command(commands.join("\n")),
        Block::Command(REPRODUCER.trim_end().into()),
    ]
}

/// A size that glibc copies with non-temporal stores on all of these.
fn past_the_threshold(cpus: &[&PooledCpu]) -> Size {
    let values = cpus.iter().flat_map(|cpu| cpu.values_of(ThresholdKind::NonTemporal));
    let highest = values.map(|&(size, _)| size).max().unwrap_or(Size::mib(32));
    Size((highest.0 + 1).next_power_of_two())
}
