//! The one picture that says which generations have the window.

use offsetbench_report::{Distance, Topic};

use super::legends::{Lines, distinctions};
use crate::chart::{Chart, STRIP_DISTANCES, Strip, StripRow, strip_chart};
use crate::cohort::{
    Band, CohortCounts, Count, Drawn, Origin, PlatformCounts, Series, Side, Subset, Survey,
};
use crate::derive::share_of_usual;
use crate::document::words::naming::Name;
use crate::document::words::{Statement, counted};

pub(super) fn overview_chart(survey: &Survey) -> Chart {
    let none = Drawn::default();
    let drawn = survey.curves.sweeps.first().map_or(&none, |(_, drawn)| drawn);
    let (mut rows, mut statements) = (Vec::new(), Vec::new());
    for cohort in &survey.parts {
        let name = Name::of(&cohort.identity, &survey.subject).name.text().to_owned();
        // Beside the others, the first needs its number.
        let name = if name == "Zen" { "Zen 1".to_owned() } else { name };
        for counts in &cohort.platforms {
            let Some(claim) = &counts.count(Topic::Cpu).claim else { continue };
            let statement =
                Statement::of_count(counts.count(Topic::Cpu), Topic::Cpu, &cohort.identity);
            let machines = match claim.parts() {
                (Some(leader), caveats) if counts.count(Topic::Cpu).decisive().is_none() => {
                    format!(
                        "{} of {}",
                        leader.support.machines,
                        counted(caveats.counted.machines, "machine")
                    )
                }
                (_, caveats) => counted(caveats.counted.machines, "machine"),
            };
            rows.push(StripRow {
                name: name.clone(),
                platform: counts.platform.to_string(),
                verdict: format!("{} · {machines}", statement.headline),
                strips: strips(drawn, cohort, counts),
            });
            statements.push(statement);
        }
        if !cohort.is_measured() {
            let verdict = "not measured".into();
            rows.push(StripRow { name, platform: String::new(), verdict, strips: Vec::new() });
        }
    }
    let title = "How much slower rep movsb is, by distance";
    let chart = strip_chart("overview", title, &rows, "nobody has measured one yet");
    let notes =
        if statements.is_empty() { Vec::new() } else { Statement::legend(statements.iter()) };
    Lines::of(drawn, survey).annotate(Chart { notes, ..chart }, Topic::Cpu)
}

/// Machines that disagree get a strip each.
fn strips(drawn: &Drawn<Band>, cohort: &CohortCounts, counts: &PlatformCounts) -> Vec<Strip> {
    let strip = |Series { origin, figures }: &Series<Band>| {
        // A dip that is no window is harmless: 4K aliasing slows any forward copy a little.
        let slowdown = |distance: usize| {
            let mut slow = figures.windows.iter().chain(&figures.shoulders);
            let is_slow = slow.any(|window| window.contains(Distance::wrapping(distance as i64)));
            if is_slow { 1.0 / share_of_usual(figures.median[distance]) } else { 1.0 }
        };
        let slowdowns = (0..STRIP_DISTANCES).map(slowdown).collect();
        let mut label = distinctions(origin).join(", ");
        if !label.is_empty() {
            label +=
                &format!(": {}", counted(machines(counts.count(Topic::Cpu), origin), "machine"));
        }
        Strip { label, slowdowns }
    };
    let own = drawn.series.iter().filter(|series| {
        series.origin.cohort == cohort.identity && series.origin.platform == counts.platform
    });
    own.map(strip).collect()
}

/// How many machines the tally has for a strip, however few of them it is drawn from.
fn machines(count: &Count, origin: &Origin) -> usize {
    let claims: Vec<_> = match &origin.subset {
        None => count.claim.iter().collect(),
        Some(Subset::Microcode(_, level)) => {
            let cases = count.decisive().into_iter().flat_map(|dependence| &dependence.cases);
            cases.filter(|case| case.value == *level).map(|case| &case.claim).collect()
        }
        Some(Subset::OtherThan(stepping)) => {
            let others = count.steppings.iter().filter(|(other, _)| other != stepping);
            others.map(|(_, claim)| claim).collect()
        }
    };
    let (Side::Machines(outcome) | Side::Builds(outcome)) = origin.side;
    let shares = claims.into_iter().filter_map(|claim| claim.share(&outcome));
    shares.map(|share| share.support.machines).sum()
}
