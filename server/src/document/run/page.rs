//! The sections of a run's page, in order: what it means, what to do, and then the evidence.

use offsetbench_report::analysis::Analysis;
use offsetbench_report::cpu::Cpu;
use offsetbench_report::{Summary, render};

use super::context::RunContext;
use super::history::other_runs;
use super::{evidence, glibc, opening};
use crate::cohort::{CohortCounts, Subject};
use crate::document::cohorts::verdict_grid;
use crate::document::model::{Block, Document};
use crate::document::trials;

impl Document {
    pub(crate) fn of_run(analysis: &Analysis<'_>, context: &RunContext<'_>) -> Self {
        let (report, cpu) = (analysis.report, &analysis.cpu);
        let summary = Summary::from(analysis);
        let verdicts = &summary.verdicts;
        let meaning = render::meaning(verdicts, analysis.exclusion.as_ref());
        let title = summary.cpu.brand.as_ref().unwrap_or(&summary.cpu.slug);
        let subtitle = format!(
            "One run on {}, {}, measured on {}.",
            cpu.title(),
            cpu.platform,
            report.measured_on
        );
        let mut page = Self::new(title, subtitle);
        page.add("trial", "The trial", trials::of_run(&summary));
        page.add("meaning", "What this means", opening::what_it_means(analysis, &meaning, context));
        page.add("workaround", "What to do", opening::what_to_do(analysis, &meaning));
        page.add("verdicts", "Verdicts", [Block::Verdicts(verdicts.clone().into())]);
        page.add("machine", "Other runs of this machine", other_runs(&summary, context));

        page.add("window", "The window", evidence::window(analysis));
        page.add("sizes", "By size", evidence::sizes(analysis));
        page.add("large-copy", "Large copies", glibc::large_copies(analysis));
        page.add("thresholds", "glibc's thresholds", glibc::thresholds(analysis));
        let suites_are_cut = evidence::add_other_suites(&mut page, report);

        page.add("cohort", "In its cohort", cohort(cpu, context.stepping));
        page.add("repeat", "Repeat it without offsetbench", evidence::repeat(analysis));
        page.add("fingerprint", "Fingerprint", [Block::Facts(render::fingerprint(report))]);
        page.add("skipped", "Left out", evidence::left_out(report, suites_are_cut));
        page
    }
}

fn cohort(cpu: &Cpu, stepping: &CohortCounts) -> Option<Block> {
    // The stepping is named as on its family's page, where it is a link.
    let family = Subject::Family { slug: cpu.signature.family_slug(), by: None };
    let has_cohort = !cpu.masked && !stepping.platforms.is_empty();
    has_cohort.then(|| Block::Grid(verdict_grid(&family, [stepping])))
}
