//! The one picture that says which generations have the window.

use offsetbench_report::Topic;
use offsetbench_report::analysis::{CLEAN_UP_TO, NARROWEST_WINDOW};

use super::legends::Lines;
use crate::chart::{Chart, STRIP_DISTANCES, Strip, StripRow, strip_chart};
use crate::cohort::{
    Band, CohortCounts, Drawn, PlatformCounts, Series, Side, Survey, share_of_usual,
};
use crate::config::Site;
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
                (Some(leader), caveats) if caveats.decisive().is_none() => {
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
    let invitation = format!("curl -fsSL {}/install.sh | sh", Site::get().url);
    let title = "How much slower rep movsb is, by distance";
    let chart = strip_chart("overview", title, &rows, &invitation);
    let notes =
        if statements.is_empty() { Vec::new() } else { Statement::legend(statements.iter()) };
    Lines::of(drawn, survey).annotate(Chart { notes, ..chart }, Topic::Cpu)
}

/// Machines that disagree get a strip each.
fn strips(drawn: &Drawn<Band>, cohort: &CohortCounts, counts: &PlatformCounts) -> Vec<Strip> {
    let strip = |Series { origin, figures }: &Series<Band>| {
        let levels = figures.median[..STRIP_DISTANCES].iter();
        let slowdowns: Vec<_> = levels.map(|&level| 1.0 / share_of_usual(level)).collect();
        let dips = slowdowns.iter().filter(|&&slowdown| slowdown > CLEAN_UP_TO).count();
        let label = match origin.side {
            Some(Side::Machines(outcome)) => {
                let side = Statement::of_run(outcome, None).headline;
                format!("{side}: {}", counted(origin.machines, "machine"))
            }
            // Such as 4K aliasing, which slows any forward copy.
            _ if dips >= NARROWEST_WINDOW && figures.windows.is_empty() => {
                "a dip, but no window".into()
            }
            _ => String::new(),
        };
        Strip { label, slowdowns }
    };
    let own = drawn.series.iter().filter(|series| {
        series.origin.cohort == cohort.identity && series.origin.platform == counts.platform
    });
    own.map(strip).collect()
}
