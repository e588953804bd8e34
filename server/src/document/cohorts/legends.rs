//! Names the lines of a chart, and says which machines they are drawn from.

use offsetbench_report::Topic;

use crate::chart::{Chart, LineName};
use crate::cohort::{Drawn, Identity, Origin, RunOutcome, Series, Subset, Survey};
use crate::document::words::Statement;
use crate::document::words::naming::Name;

const MOST_LEFT_OUT: usize = 12;

/// A chart stands alone: it says what the cohorts that it draws claim, and who is in each line.
pub(super) fn annotated<T>(mut chart: Chart, drawn: &Drawn<T>, survey: &Survey) -> Chart {
    let origins = || drawn.series.iter().map(|Series { origin, .. }| origin);
    for cohort in &survey.parts {
        for counts in &cohort.platforms {
            let is_own =
                |one: &&Origin| one.cohort == cohort.identity && one.platform == counts.platform;
            let Some(&Origin { topic, .. }) = origins().find(is_own) else { continue };
            let statement = Statement::of_count(counts.count(topic), topic, &cohort.identity);
            let name = cohort_name(&cohort.identity, survey);
            let place = format!("{} on {name}, {}", topic.subject(), counts.platform);
            chart.notes.push(format!("{place}: {}", statement.in_full()));
        }
    }
    for origin in origins() {
        let label = label(origin, survey);
        chart.notes.push(match origin.sampled {
            1 => format!("{label}: drawn from one machine."),
            many => format!("{label}: the median of a sample of {many}, one from each network."),
        });
    }
    chart.notes.extend(left_out(&drawn.left_out, survey));
    chart
}

fn left_out(origins: &[Origin], survey: &Survey) -> Option<String> {
    let named = origins.iter().take(MOST_LEFT_OUT);
    let mut names: Vec<_> = named.map(|origin| label(origin, survey)).collect();
    if origins.len() > MOST_LEFT_OUT {
        names.push(format!("and {} more", origins.len() - MOST_LEFT_OUT));
    }
    (!names.is_empty()).then(|| format!("Not drawn, for lack of room: {}.", names.join("; ")))
}

pub(super) fn line_name(origin: &Origin, survey: &Survey) -> LineName {
    LineName { text: label(origin, survey), style: Some(origin.style) }
}

/// Such as "Vermeer B0, bare metal, 0x0a201009".
pub(super) fn label(origin: &Origin, survey: &Survey) -> String {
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
    let side = match (origin.topic, origin.side) {
        (_, RunOutcome::Inconclusive | RunOutcome::NotMeasured) => "no verdict",
        (Topic::Libc, RunOutcome::Affected) => "libc exposed",
        (Topic::Libc, RunOutcome::Mild) => "libc mildly exposed",
        (Topic::Libc, RunOutcome::Clean) => "libc not exposed",
        (_, RunOutcome::Affected) => "affected",
        (_, RunOutcome::Mild) => "mild",
        (_, RunOutcome::Clean) => "not affected",
    };
    subset.into_iter().chain(origin.is_divided.then(|| side.to_owned())).collect()
}

/// No other cohort of the page has this name.
pub(super) fn cohort_name(cohort: &Identity, survey: &Survey) -> String {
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
