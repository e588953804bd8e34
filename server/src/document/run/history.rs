//! Links to a machine's other runs, each with what sets it apart from this one.

use offsetbench_report::{Status, Summary, Topic};

use super::context::{OtherRun, RunContext};
use crate::document::model::{Block, PageLink};

pub(super) fn other_runs(this: &Summary, context: &RunContext<'_>) -> Option<Block> {
    let link = |when: &str, run: &OtherRun| {
        let differences = differences(this, &run.summary);
        let what = if differences.is_empty() {
            "nothing that differs from this run".to_owned()
        } else {
            differences.join(", ")
        };
        let label = format!("{when}, on {}: {what}", run.measured_on);
        PageLink::new(&label, &format!("/runs/{}", run.summary.id))
    };
    let earlier = context.earlier.iter().map(|run| link("Earlier", run));
    let later = context.later.iter().map(|run| link("Later", run));
    let links: Vec<_> = earlier.chain(later).collect();
    (!links.is_empty()).then_some(Block::Links(links))
}

/// The facts and verdicts of `other` that `this` does not share.
fn differences(this: &Summary, other: &Summary) -> Vec<String> {
    let shared = facts(this);
    facts(other).into_iter().filter(|fact| !shared.contains(fact)).collect()
}

fn facts(summary: &Summary) -> Vec<String> {
    let system = &summary.system;
    let mut facts = Vec::new();
    facts.extend(summary.cpu.microcode.map(|level| format!("microcode {level}")));
    facts.extend(system.kernel.as_ref().map(|release| format!("Linux {release}")));
    facts.extend(system.libc.as_ref().map(|build| {
        if system.libc_altered { format!("{build} (altered)") } else { build.clone() }
    }));
    for &topic in Topic::ALL {
        let verdict = summary.verdicts.on(topic);
        if verdict.status != Status::NotMeasured {
            facts.push(format!("{} {}", topic.subject(), verdict.word()));
        }
    }
    facts
}
