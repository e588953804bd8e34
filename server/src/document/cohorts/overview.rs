//! The one picture that says which generations have the window.

use offsetbench_report::{Distance, Topic};

use super::legends::{annotated, distinctions};
use crate::chart::{Chart, STRIP_DISTANCES, Strip, StripRow, strip_chart};
use crate::cohort::{
    Band, CONFIRMING_NETWORKS, Count, Drawn, Identity, Origin, Series, Subset, Survey,
};
use crate::derive::share_of_usual;
use crate::document::words::naming::generation_title;
use crate::document::words::{Statement, counted};

pub(super) fn overview_chart(survey: &Survey) -> Chart {
    let none = Drawn::default();
    let drawn = survey.curves.sweeps.first().map_or(&none, |(_, drawn)| drawn);
    let mut rows = Vec::new();
    for cohort in &survey.parts {
        let name = match &cohort.identity {
            Identity::Family(slug) => generation_title(slug),
            _ => "Intel".into(),
        };
        for counts in cohort.platforms.iter().filter(|own| own.count(Topic::Cpu).claim.is_some()) {
            let statement =
                Statement::of_count(counts.count(Topic::Cpu), Topic::Cpu, &cohort.identity);
            let own = drawn.series.iter().filter(|Series { origin, .. }| {
                origin.cohort == cohort.identity && origin.platform == counts.platform
            });
            rows.push(StripRow {
                name: name.clone(),
                platform: counts.platform.to_string(),
                verdict: statement.headline().to_string(),
                evidence: statement.evidence(),
                strips: own.map(|series| strip(series, statement.count)).collect(),
            });
        }
        if !cohort.is_measured() {
            rows.push(StripRow { name, verdict: "not measured".into(), ..StripRow::default() });
        }
    }
    let mut chart = strip_chart("overview", "Where copying is slow, and by how much", &rows);
    chart.notes.push(format!(
        "A result is confirmed once machines on {CONFIRMING_NETWORKS} networks agree. A network is \
         roughly one home, office or data centre."
    ));
    annotated(chart, drawn, survey)
}

/// Only windows and their shoulders are coloured. Any other dip is harmless: 4K aliasing slows
/// every forward copy somewhat.
fn strip(Series { origin, figures }: &Series<Band>, count: &Count) -> Strip {
    let slowdown = |distance: usize| {
        let mut slow = figures.windows.iter().chain(&figures.shoulders);
        let is_slow = slow.any(|window| window.contains(Distance::wrapping(distance as i64)));
        if is_slow { 1.0 / share_of_usual(figures.median[distance]) } else { 1.0 }
    };
    let (distinctions, machines) =
        (distinctions(origin), counted(machines(count, origin), "machine"));
    Strip {
        caption: (!distinctions.is_empty())
            .then(|| format!("{}: {machines}", distinctions.join(", "))),
        slowdowns: (0..STRIP_DISTANCES).map(slowdown).collect(),
    }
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
    let shares = claims.into_iter().filter_map(|claim| claim.share(&origin.side));
    shares.map(|share| share.support.machines).sum()
}
