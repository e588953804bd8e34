//! From the digests of sampled runs to the curves of a page.

use std::collections::HashMap;

use offsetbench_report::Topic;
use uuid::Uuid;

use super::medians::{LineDigests, NetworkDigest};
use super::sampling::{ChartKind, ChartSample, Origin, Samples};
use super::shapes::{Band, DuelCurve, LadderCurve, SuiteFigure};
use crate::derive::Digest;

/// All the curves of a page.
#[derive(Default)]
pub(crate) struct Curves {
    pub(crate) sweeps: Vec<(Topic, Drawn<Band>)>,
    pub(crate) ladders: Drawn<LadderCurve>,
    pub(crate) duels: Drawn<DuelCurve>,
    /// By the suite's name.
    pub(crate) suites: Vec<(String, Drawn<Vec<SuiteFigure>>)>,
}

/// The lines of one chart.
pub(crate) struct Drawn<T> {
    pub(crate) series: Vec<Series<T>>,
    /// Those for which the chart has no room.
    pub(crate) left_out: Vec<Origin>,
}

pub(crate) struct Series<T> {
    pub(crate) origin: Origin,
    pub(crate) figures: T,
}

impl<T> Default for Drawn<T> {
    fn default() -> Self {
        Self { series: Vec::new(), left_out: Vec::new() }
    }
}

impl Samples {
    pub(in crate::cohort) fn draw(self, digests: &HashMap<Uuid, Digest>) -> Curves {
        let mut curves = Curves::default();
        for chart in self.0 {
            match chart.kind.clone() {
                ChartKind::Sweep(topic) => {
                    let has_sweep = |digest: &Digest| digest.sweep(topic).is_some();
                    curves
                        .sweeps
                        .push((topic, chart.draw(digests, has_sweep, |line| line.band(topic))));
                }
                ChartKind::Ladders => {
                    let has_ladder = |digest: &Digest| !digest.ladder.is_empty();
                    curves.ladders = chart.draw(digests, has_ladder, |line| line.ladder());
                }
                ChartKind::Duels => {
                    let has_duel = |digest: &Digest| !digest.duel.rows.is_empty();
                    curves.duels = chart.draw(digests, has_duel, |line| line.duel());
                }
                ChartKind::Suite(name) => {
                    let has_suite =
                        |digest: &Digest| digest.extras.iter().any(|one| one.suite == name);
                    let drawn = chart.draw(digests, has_suite, |line| line.extras(&name));
                    curves.suites.push((name, drawn));
                }
            }
        }
        curves
    }
}

impl ChartSample {
    /// A line names only the machines that `contributes` is true of.
    fn draw<T>(
        self,
        digests: &HashMap<Uuid, Digest>,
        contributes: impl Fn(&Digest) -> bool,
        figures_of: impl Fn(&LineDigests<'_>) -> Option<T>,
    ) -> Drawn<T> {
        let digests_of = |runs: &[(Uuid, i64)]| -> Vec<NetworkDigest<'_>> {
            let found = runs.iter().filter_map(|&(id, network)| {
                Some(NetworkDigest { network, digest: digests.get(&id)? })
            });
            found.filter(|one| contributes(one.digest)).collect()
        };
        let mut series = Vec::new();
        for (origin, runs) in &self.lines {
            let siblings = self.lines.iter().filter(|(other, _)| {
                other.cohort == origin.cohort && other.platform == origin.platform
            });
            let cohort = siblings.flat_map(|(_, runs)| digests_of(runs)).collect();
            let line = LineDigests { own: digests_of(runs), cohort };
            let origin = Origin { sampled: line.own.len(), ..origin.clone() };
            series.extend(figures_of(&line).map(|figures| Series { origin, figures }));
        }
        Drawn { series, left_out: self.left_out }
    }
}
