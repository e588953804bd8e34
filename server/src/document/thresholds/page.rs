//! The sections of `/thresholds`, and those that a family and a stepping repeat.

use offsetbench_report::analysis::WINNING_MARGIN;
use offsetbench_report::glibc::{Release, Way};

use super::picture::picture;
use super::tables::{choice_table, ratio_table, safety_table};
use super::trials::offers;
use crate::cohort::{
    Fault, MOST_CACHE_SIZES, POOLED_MACHINES_A_NETWORK, POOLED_NETWORKS, PooledCpu, Subject, Survey,
};
use crate::document::model::{Block, Document};
use crate::document::words::{family_title, listed_up_to};

/// The opening sentences name this many families.
const MOST_FAMILIES: usize = 6;

impl Document {
    pub(in crate::document) fn add_thresholds(&mut self, survey: &Survey) {
        let (cpus, glibc) = (&survey.thresholds, survey.subject.glibc());
        if let Subject::Thresholds { .. } = survey.subject {
            let blocks = [Block::Answer(answer(cpus, glibc)), Block::Table(safety_table(cpus))];
            self.add("safety", "Is rep movsb safe?", blocks);
        }
        let mut blocks = vec![Block::Charts(cpus.iter().map(|cpu| picture(cpu, glibc)).collect())];
        for cpu in cpus {
            blocks.extend(cpu.jobs.iter().map(|job| choice_table(cpu, job)));
            if let Subject::Cpu { .. } = survey.subject {
                blocks.extend(cpu.jobs.iter().map(|job| ratio_table(cpu, job)));
            }
        }
        blocks.push(Block::Note(how_to_read()));
        self.add("thresholds", &format!("What glibc {glibc} takes, and what is fastest"), blocks);
        self.add("trials", "Trials that would settle it", offers(cpus, glibc));
    }
}

fn answer(cpus: &[PooledCpu], glibc: Release) -> String {
    if cpus.is_empty() {
        return "No run has measured these yet.".into();
    }
    let families_with = |is_meant: fn(Way, Fault) -> bool| {
        let mut names = Vec::new();
        for cpu in cpus {
            let choices = cpu.jobs.iter().flat_map(|job| &job.choices);
            if choices
                .flat_map(|choice| choice.faults())
                .any(|(_, way, fault)| is_meant(way, fault))
            {
                names.push(family_title(&cpu.signature.family_slug()));
            }
        }
        names.dedup();
        (!names.is_empty()).then(|| listed_up_to(&names, MOST_FAMILIES))
    };
    let rep = match families_with(|way, fault| way == Way::Rep && fault == Fault::Window) {
        Some(families) => format!("glibc {glibc} uses rep movsb in a slow window on {families}."),
        None => format!("glibc {glibc} uses rep movsb in no slow window that was seen here."),
    };
    let large = families_with(|way, fault| way == Way::NonTemporal && fault == Fault::Window)
        .map(|families| format!("Its loop for very large copies has a slow window on {families}."));
    let beaten = match families_with(|_, fault| fault != Fault::Window) {
        Some(families) => format!("At some sizes, another way was clearly faster on {families}."),
        None => "No other way was clearly faster than the one that it takes.".into(),
    };
    Vec::from_iter([Some(rep), large, Some(beaten)].into_iter().flatten()).join(" ")
}

fn how_to_read() -> String {
    format!(
        "Each way is timed under two uses: with the call repeated, and with its result read. One \
         way is faster than another if, at two adjacent sizes, it leads by {WINNING_MARGIN}x under \
         one use and is no slower under the other. Anything else is a tie. Non-temporal (NT) \
         stores are timed one page at a time, which avoids the window of glibc's own loop. Each \
         stepping is pooled from up to {POOLED_NETWORKS} networks and {POOLED_MACHINES_A_NETWORK} \
         machines of each, and shows up to {MOST_CACHE_SIZES} sizes of L3."
    )
}
