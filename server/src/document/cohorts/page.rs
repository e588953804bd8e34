//! A page of cohorts.

use offsetbench_report::Topic;
use offsetbench_report::render::{Cell, Table};

use super::charts::charts;
use super::legends::cohort_name;
use super::opening::opening;
use super::overview::overview_chart;
use super::verdicts::verdict_grid;
use crate::cohort::{Identity, Prominence, Subject, Survey};
use crate::document::model::{Block, Document, PageLink};
use crate::document::words::Statement;
use crate::document::words::naming::{subtitle, title};

impl Document {
    pub(crate) fn of_survey(survey: &Survey) -> Self {
        let mut document = Self::new(title(&survey.subject), subtitle(survey));
        if survey.subject == Subject::Overview {
            let answers = opening(survey).into_iter().map(Block::Answer);
            let picture = Block::Charts(vec![overview_chart(survey)]);
            document.add("overview", "At a glance", answers.chain([picture]));
            let grid = verdict_grid(&survey.subject, survey.cohorts());
            document.add("verdicts", "Verdicts", [Block::Grid(grid)]);
            return document;
        }
        if let Some(trial) = &survey.trial {
            return Self::of_trial(trial);
        }
        if let Some(case) = &survey.case {
            return Self::of_case(case);
        }
        document.add("verdicts", "Verdicts", verdicts(survey));
        document.add("window", "The window", charts(survey));
        document.add("sizes", "Should glibc use rep movsb here?", glibcs_question(survey));
        document.add_thresholds(survey);
        document
    }
}

fn verdicts(survey: &Survey) -> Vec<Block> {
    if matches!(survey.subject, Subject::Thresholds { .. }) {
        return Vec::new();
    }
    let mut blocks: Vec<_> = opening(survey).into_iter().map(Block::Answer).collect();
    if survey.cohorts().any(|cohort| !cohort.platforms.is_empty()) {
        blocks.push(Block::Grid(verdict_grid(&survey.subject, survey.cohorts())));
    }
    blocks
}

fn glibcs_question(survey: &Survey) -> Vec<Block> {
    if !matches!(survey.subject, Subject::Family { .. } | Subject::Cpu { .. } | Subject::Compare(_))
    {
        return Vec::new();
    }
    let shown = survey.parts.iter().filter(|part| part.prominence == Prominence::Shown);
    let mut rows = Vec::new();
    for part in shown.filter(|part| !matches!(part.identity, Identity::Run { counts: false, .. })) {
        for counts in &part.platforms {
            let name = format!("{}, {}", cohort_name(&part.identity, survey), counts.platform);
            let statement =
                Statement::of_count(counts.count(Topic::Cpu), Topic::Cpu, &part.identity);
            rows.push([name, statement.safety(), statement.evidence()].map(Cell::text).into());
        }
    }
    if rows.is_empty() {
        return Vec::new();
    }
    let rule = "Not where it has a slow window, which makes it unsafe. Where it is safe, the answer \
                depends on the size of the copy.";
    vec![
        Block::Paragraph(rule.into()),
        Block::Table(Table::new(&["Cohort", "Is rep movsb safe?", "Evidence"], rows)),
        Block::Links(vec![PageLink::new("The fastest way at each size", "/thresholds")]),
    ]
}
