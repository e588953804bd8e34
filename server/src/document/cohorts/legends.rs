//! Names the lines of a chart, and says which machines are behind them.

use offsetbench_report::Topic;
use offsetbench_report::cpu::Signature;

use crate::chart::Chart;
use crate::cohort::{Drawn, Identity, Origin, RunOutcome, Series, Side, Subject, Support, Survey};
use crate::document::words::naming::Name;
use crate::document::words::{Statement, listed_up_to, releases};

const MOST_RELEASES: usize = 3;
const MOST_LEFT_OUT: usize = 12;

/// The lines of one chart, each with a label that no other has.
pub(super) struct Lines<'a, T> {
    pub(super) drawn: Vec<Labelled<'a, T>>,
    left_out: Vec<String>,
    survey: &'a Survey,
}

pub(super) struct Labelled<'a, T> {
    pub(super) label: String,
    pub(super) origin: &'a Origin,
    pub(super) figures: &'a T,
}

impl<'a, T> Lines<'a, T> {
    pub(super) fn of(chart: &'a Drawn<T>, survey: &'a Survey) -> Self {
        let origins: Vec<_> =
            chart.series.iter().map(|series| &series.origin).chain(&chart.left_out).collect();
        let mut labels = distinct_labels(&origins, &survey.subject);
        let left_out = labels.split_off(chart.series.len());
        let labelled = |(label, series): (String, &'a Series<T>)| Labelled {
            label,
            origin: &series.origin,
            figures: &series.figures,
        };
        Self {
            drawn: labels.into_iter().zip(&chart.series).map(labelled).collect(),
            left_out,
            survey,
        }
    }

    pub(super) fn has_medians(&self) -> bool {
        self.drawn.iter().any(|line| line.origin.machines > 1)
    }

    /// Such as "Medians of 3 machines on 3 networks: Vermeer B0, bare metal."
    pub(super) fn samples(&self) -> Vec<String> {
        let each = self.drawn.iter().map(|line| format!("{}: {}.", line.sample(), line.label));
        each.chain(self.left_out()).collect()
    }

    /// A chart stands alone: it says who is behind each line, and what their cohorts claim.
    pub(super) fn annotate(&self, mut chart: Chart, topic: Topic) -> Chart {
        chart.notes.extend(self.samples());
        let of_one_cohort = |one: &Labelled<'_, T>, next: &Labelled<'_, T>| {
            (&one.origin.cohort, one.origin.platform) == (&next.origin.cohort, next.origin.platform)
        };
        for origin in self.drawn.chunk_by(of_one_cohort).map(|lines| lines[0].origin) {
            let cohort = self.survey.parts.iter().find(|part| part.identity == origin.cohort);
            let Some(counts) = cohort.and_then(|cohort| cohort.on(origin.platform)) else {
                continue;
            };
            let whole = Origin { side: None, microcode: None, ..origin.clone() };
            let name = label(&whole, &[], &self.survey.subject, false);
            let statement = Statement::of_count(counts.count(topic), topic, &origin.cohort);
            chart.notes.push(format!("{} on {name}: {}", topic.subject(), statement.in_full()));
        }
        chart
    }

    pub(super) fn left_out(&self) -> Option<String> {
        let mut names: Vec<_> = self.left_out.iter().take(MOST_LEFT_OUT).cloned().collect();
        if self.left_out.len() > MOST_LEFT_OUT {
            names.push(format!("and {} more", self.left_out.len() - MOST_LEFT_OUT));
        }
        (!names.is_empty()).then(|| format!("Not drawn, for lack of room: {}.", names.join("; ")))
    }
}

impl<T> Labelled<'_, T> {
    /// A lone machine is never called a median.
    fn sample(&self) -> String {
        match self.origin.machines {
            1 => "One machine".into(),
            many => format!("Medians of {}", Support { machines: many, networks: many }),
        }
    }
}

fn distinct_labels(origins: &[&Origin], page: &Subject) -> Vec<String> {
    let labels: Vec<_> = origins.iter().map(|origin| label(origin, origins, page, false)).collect();
    let label_of = |(origin, plain): (&&Origin, &String)| {
        // Steppings of unnamed models can share a title.
        let is_shared = labels.iter().filter(|other| *other == plain).count() > 1;
        if is_shared { label(origin, origins, page, true) } else { plain.clone() }
    };
    origins.iter().zip(&labels).map(label_of).collect()
}

fn label(origin: &Origin, all: &[&Origin], page: &Subject, by_slug: bool) -> String {
    let stepping = |signature: &Signature| {
        if by_slug { signature.to_string() } else { signature.title() }
    };
    let name = match &origin.cohort {
        Identity::Stepping(signature) => stepping(signature),
        Identity::Value { value, within: Some(signature), .. } => {
            format!("{}, {value}", stepping(signature))
        }
        Identity::Run { id, .. } if by_slug => format!("Run {id}"),
        other => Name::of(other, page).name.text().to_owned(),
    };
    let mut parts = vec![name, origin.platform.to_string()];
    parts.extend(origin.microcode.clone());
    parts.extend(origin.side.map(|side| side_words(side, origin, all)));
    parts.join(", ")
}

fn side_words(side: Side, origin: &Origin, all: &[&Origin]) -> String {
    let outcome = match side {
        Side::Machines(RunOutcome::Affected) => return "affected".into(),
        Side::Machines(RunOutcome::Mild) => return "mild".into(),
        Side::Machines(RunOutcome::Clean) => return "clean".into(),
        Side::Machines(RunOutcome::Inconclusive | RunOutcome::NotMeasured) => {
            return "no verdict".into();
        }
        Side::Builds(outcome) => outcome,
    };
    let rivals = all.iter().filter(|other| {
        (&other.cohort, other.platform) == (&origin.cohort, origin.platform)
            && matches!(other.side, Some(Side::Builds(theirs)) if theirs != outcome)
    });
    let theirs: Vec<_> = rivals.flat_map(|other| other.builds.clone()).collect();
    let builds = listed_up_to(&releases(&origin.builds, &theirs), MOST_RELEASES);
    match outcome {
        RunOutcome::Affected => format!("exposed: {builds}"),
        RunOutcome::Mild => format!("mild: {builds}"),
        _ => format!("not exposed: {builds}"),
    }
}
