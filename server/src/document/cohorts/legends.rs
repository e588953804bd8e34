//! Names the lines of a chart, and says which machines they are drawn from.

use offsetbench_report::Topic;

use crate::chart::{Chart, LineName};
use crate::cohort::{Drawn, Identity, Origin, RunOutcome, Series, Side, Subset, Survey};
use crate::document::words::Statement;
use crate::document::words::naming::Name;

const MOST_LEFT_OUT: usize = 12;

/// The lines of one chart, each with a label that no other has.
pub(super) struct Lines<'a, T> {
    pub(super) drawn: Vec<Labelled<'a, T>>,
    left_out: &'a [Origin],
    survey: &'a Survey,
}

pub(super) struct Labelled<'a, T> {
    pub(super) label: String,
    pub(super) origin: &'a Origin,
    pub(super) figures: &'a T,
}

impl<T> Labelled<'_, T> {
    pub(super) fn name(&self) -> LineName {
        LineName { text: self.label.clone(), style: Some(self.origin.style) }
    }
}

impl<'a, T> Lines<'a, T> {
    pub(super) fn of(chart: &'a Drawn<T>, survey: &'a Survey) -> Self {
        let labelled = |Series { origin, figures }: &'a Series<T>| Labelled {
            label: label(origin, survey),
            origin,
            figures,
        };
        let drawn = chart.series.iter().map(labelled).collect();
        Self { drawn, left_out: &chart.left_out, survey }
    }

    pub(super) fn has_medians(&self) -> bool {
        self.drawn.iter().any(|line| line.origin.sampled > 1)
    }

    /// A sentence for each line, and one on those that were left out.
    pub(super) fn samples(&self) -> Vec<String> {
        let sample = |Labelled { label, origin, .. }: &Labelled<'_, T>| match origin.sampled {
            1 => format!("{label}: drawn from one machine."),
            many => format!("{label}: the median of a sample of {many}, one from each network."),
        };
        self.drawn.iter().map(sample).chain(self.left_out()).collect()
    }

    /// A chart stands alone: it says what the cohorts that it draws claim, and who is in each line.
    pub(super) fn annotate(&self, mut chart: Chart, topic: Topic) -> Chart {
        for cohort in &self.survey.parts {
            for counts in &cohort.platforms {
                let is_own = |line: &Labelled<'_, T>| {
                    line.origin.cohort == cohort.identity && line.origin.platform == counts.platform
                };
                if self.drawn.iter().any(is_own) {
                    let statement =
                        Statement::of_count(counts.count(topic), topic, &cohort.identity);
                    let name = cohort_name(&cohort.identity, self.survey);
                    let place = format!("{} on {name}, {}", topic.subject(), counts.platform);
                    chart.notes.push(format!("{place}: {}", statement.in_full()));
                }
            }
        }
        chart.notes.extend(self.samples());
        chart
    }

    pub(super) fn left_out(&self) -> Option<String> {
        let named = self.left_out.iter().take(MOST_LEFT_OUT);
        let mut names: Vec<_> = named.map(|origin| label(origin, self.survey)).collect();
        if self.left_out.len() > MOST_LEFT_OUT {
            names.push(format!("and {} more", self.left_out.len() - MOST_LEFT_OUT));
        }
        (!names.is_empty()).then(|| format!("Not drawn, for lack of room: {}.", names.join("; ")))
    }
}

/// Such as "Vermeer B0, bare metal, 0x0a201009".
fn label(origin: &Origin, survey: &Survey) -> String {
    let mut parts = vec![cohort_name(&origin.cohort, survey), origin.platform.to_string()];
    parts.extend(distinctions(origin));
    parts.join(", ")
}

/// What sets a line apart from the others of its cohort.
pub(super) fn distinctions(origin: &Origin) -> Vec<String> {
    let has_steppings = matches!(origin.cohort, Identity::Family(_) | Identity::Intel);
    let subset = origin.subset.as_ref().map(|subset| match subset {
        Subset::Microcode(stepping, level) if has_steppings => {
            format!("{} with microcode {level}", stepping.title())
        }
        Subset::Microcode(_, level) => format!("microcode {level}"),
        Subset::OtherThan(_) => "other steppings".into(),
    });
    let side = match origin.side {
        Side::Machines(RunOutcome::Affected) => "affected",
        Side::Machines(RunOutcome::Mild) => "mild",
        Side::Machines(RunOutcome::Clean) => "not affected",
        Side::Machines(RunOutcome::Inconclusive | RunOutcome::NotMeasured) => "no verdict",
        Side::Builds(RunOutcome::Affected) => "libc exposed",
        Side::Builds(RunOutcome::Mild) => "libc mildly exposed",
        Side::Builds(_) => "libc not exposed",
    };
    subset.into_iter().chain(origin.is_divided.then(|| side.to_owned())).collect()
}

fn cohort_name(cohort: &Identity, survey: &Survey) -> String {
    let short = |cohort: &Identity| match cohort {
        Identity::Value { value, within: Some(stepping), .. } => {
            format!("{}, {value}", stepping.title())
        }
        _ => Name::of(cohort, &survey.subject).name.text().to_owned(),
    };
    // Steppings of different models can share a title.
    let name = short(cohort);
    let is_shared =
        survey.parts.iter().any(|part| part.identity != *cohort && short(&part.identity) == name);
    match cohort {
        Identity::Stepping(stepping) | Identity::Value { within: Some(stepping), .. }
            if is_shared =>
        {
            format!("{name} ({stepping})")
        }
        Identity::Run { id, .. } if is_shared => format!("Run {id}"),
        _ => name,
    }
}
