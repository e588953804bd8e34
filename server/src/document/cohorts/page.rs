//! A page of cohorts.

use super::opening::opening;
use super::overview::overview_chart;
use super::verdicts::{update_grid, verdict_grid};
use crate::cohort::{Subject, Survey};
use crate::document::model::{Block, Document};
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
        document.add_updates(survey);
        document.add_windows(survey);
        document.add_cohort_sizes(survey);
        document.add_thresholds(survey);
        for (suite, drawn) in &survey.curves.suites {
            document.add_cohort_suite(suite, drawn, survey);
        }
        document
    }

    fn add_updates(&mut self, Survey { subject, whole, updates, .. }: &Survey) {
        let Some(whole) = whole.as_ref().filter(|_| !updates.is_empty()) else { return };
        let note = "Only machines that were measured on both sides of a change, so nothing else \
                    about the hardware differs.";
        let grid = update_grid(subject, &whole.identity, updates);
        self.add("paired", "Before and after", [Block::Note(note.into()), Block::Grid(grid)]);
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
