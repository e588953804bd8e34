//! `/thresholds`, and the section on them that a family and a stepping have.

use std::collections::BTreeSet;

use offsetbench_report::analysis::Job;
use offsetbench_report::glibc::Release;

use super::evidence::{HOW_TO_READ_RATIOS, SPEED_COLUMNS, loop_tables, speed_table};
use super::picture::{choice_table, picture};
use super::statements::cpu_grid;
use super::words::cpu_name;
use crate::cohort::{
    CONFIRMING_NETWORKS, Confidence, POOLED_MACHINES_A_NETWORK, POOLED_NETWORKS, PooledCpu,
    Subject, Survey,
};
use crate::document::model::{Block, Document};
use crate::document::words::{counted, listed};

impl Document {
    pub(in crate::document) fn add_thresholds(&mut self, survey: &Survey) {
        let (cpus, glibc) = (Vec::from_iter(&survey.thresholds), survey.subject.glibc());
        let shown = || cpus.iter().copied().filter(|cpu| !cpu.is_rare);
        let mut blocks = Vec::new();
        if let Subject::Thresholds { .. } = survey.subject {
            blocks.push(Block::Answer(answer(&cpus, glibc)));
        }
        if !cpus.is_empty() {
            let across_families =
                matches!(survey.subject, Subject::Thresholds { family: None, .. });
            blocks.push(Block::Grid(cpu_grid(&cpus, glibc, across_families)));
            blocks.extend(sampling_note(&cpus));
        }
        match survey.subject {
            Subject::Family { .. } => {
                blocks.extend(shown().flat_map(loop_tables));
                blocks.push(Block::Note(HOW_TO_READ_RATIOS.into()));
            }
            Subject::Cpu { .. } => {
                blocks.push(Block::Charts(shown().map(|cpu| picture(cpu, glibc)).collect()));
                for cpu in shown() {
                    blocks.extend(loop_tables(cpu));
                    blocks.extend([Job::Copy, Job::Fill].map(|job| speed_table(cpu, job)));
                }
                blocks.push(Block::Note(format!("{HOW_TO_READ_RATIOS} {SPEED_COLUMNS}")));
            }
            _ => {
                blocks.push(Block::Charts(shown().map(|cpu| picture(cpu, glibc)).collect()));
                blocks.extend(shown().map(choices_in_words));
            }
        }
        self.add("thresholds", &format!("glibc {glibc}'s defaults"), blocks);
    }
}

pub(super) fn choices_in_words(cpu: &PooledCpu) -> Block {
    Block::Folded(format!("By size: {} ({})", cpu_name(cpu), cpu.support), choice_table(cpu))
}

/// Said only where the bound may have left a machine out.
pub(super) fn sampling_note(cpus: &[&PooledCpu]) -> Option<Block> {
    cpus.iter().any(|cpu| cpu.is_sample).then(|| {
        Block::Note(format!(
            "Speeds are pooled from up to {POOLED_NETWORKS} networks of each stepping, drawn at \
             random, and {POOLED_MACHINES_A_NETWORK} machines of each network."
        ))
    })
}

fn answer(cpus: &[&PooledCpu], glibc: Release) -> String {
    let steppings = |is_counted: fn(&PooledCpu) -> bool| {
        let counted = cpus.iter().filter(|cpu| is_counted(cpu));
        BTreeSet::from_iter(counted.map(|cpu| cpu.signature)).len()
    };
    let findings = [
        ("copies in a slow window", steppings(|cpu| cpu.is_in_a_window())),
        ("has a threshold to move", steppings(|cpu| !cpu.proposals.is_empty())),
    ];
    let findings = findings.into_iter().filter(|&(_, count)| count > 0);
    let findings: Vec<_> = findings.map(|(what, count)| format!("{what} on {count}")).collect();
    let found =
        if findings.is_empty() { "has nothing to change".into() } else { listed(&findings) };
    let all = steppings(|_| true);
    let doubt = match all - steppings(|cpu| cpu.support.networks >= CONFIRMING_NETWORKS) {
        0 => String::new(),
        some => format!(" ({some} {})", Confidence::Provisional.key()),
    };
    match all {
        0 => "No run has measured these yet.".into(),
        _ => format!("Of {}{doubt}, glibc {glibc} {found}.", counted(all, "stepping")),
    }
}
