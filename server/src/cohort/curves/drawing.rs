//! From the digests of sampled runs to the curves of a page.

use std::collections::HashMap;

use offsetbench_report::Topic;
use uuid::Uuid;

use super::medians::{Band, LadderCurve, NetworkDigest};
use super::sampling::{ChartSample, Origin, Samples};
use crate::derive::Digest;

/// All the curves of a page.
#[derive(Default)]
pub(crate) struct Curves {
    pub(crate) sweeps: Vec<(Topic, Drawn<Band>)>,
    pub(crate) ladders: Drawn<LadderCurve>,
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
            match chart.topic {
                Topic::Libc => curves.ladders = chart.draw(digests, LadderCurve::of),
                topic => {
                    let bands = chart.draw(digests, |line, _| Band::of(line, topic));
                    curves.sweeps.push((topic, bands));
                }
            }
        }
        curves
    }
}

impl ChartSample {
    /// `figures_of` gets the machines of one line, and those of all the lines of its cohort.
    fn draw<T>(
        self,
        digests: &HashMap<Uuid, Digest>,
        figures_of: impl Fn(&[NetworkDigest<'_>], &[NetworkDigest<'_>]) -> Option<T>,
    ) -> Drawn<T> {
        let has_figures = |digest: &&Digest| match self.topic {
            Topic::Libc => !digest.ladder.is_empty(),
            topic => digest.sweep(topic).is_some(),
        };
        let machine = |&(id, network): &(Uuid, i64)| {
            Some(NetworkDigest { network, digest: digests.get(&id).filter(has_figures)? })
        };
        let mut series = Vec::new();
        for (origin, runs) in &self.lines {
            let siblings = self.lines.iter().filter(|(other, _)| {
                other.cohort == origin.cohort && other.platform == origin.platform
            });
            let cohort: Vec<_> = siblings.flat_map(|(_, runs)| runs).filter_map(machine).collect();
            let line: Vec<_> = runs.iter().filter_map(machine).collect();
            let origin = Origin { sampled: line.len(), ..origin.clone() };
            series.extend(figures_of(&line, &cohort).map(|figures| Series { origin, figures }));
        }
        Drawn { series, left_out: self.left_out }
    }
}
