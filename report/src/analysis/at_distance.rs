//! What a run measured at one distance. Every sentence about an offset rests on this.

use super::rules::CLEAN_UP_TO;
use super::sweeps::reading::Zone;
use super::whole::Analysis;
use crate::format::{Point, Report};
use crate::names::{Routine, Suite};
use crate::units::{Distance, Size};
use crate::verdict::Topic;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AtDistance {
    /// By the sweep. Copies of another size can be slow even where this is clear.
    pub zone: Zone,
    /// The worst that was measured there, against a fast distance.
    pub slowdown: f64,
    /// The size that was that slow.
    pub size: Size,
}

impl AtDistance {
    pub fn is_slow(&self) -> bool {
        self.slowdown > CLEAN_UP_TO
    }
}

impl Analysis<'_> {
    /// `None` without a quiet sweep on that topic.
    pub fn at(&self, topic: Topic, distance: Distance) -> Option<AtDistance> {
        let sweep = self.sweep(topic).filter(|sweep| !sweep.reading.is_noisy())?;
        let swept = AtDistance {
            zone: sweep.reading.zone(distance),
            slowdown: sweep.reading.usual.over(sweep.rates[distance.index()]),
            size: sweep.size?,
        };
        match large_read(self.report, distance) {
            Some((slowdown, size)) if topic == Topic::Kernel && slowdown > swept.slowdown => {
                Some(AtDistance { slowdown, size, ..swept })
            }
            _ => Some(swept),
        }
    }
}

/// How much slower the large `read()` was at this offset than at its fastest one, and its size.
fn large_read(report: &Report, offset: Distance) -> Option<(f64, Size)> {
    let reads = report.points.iter().filter(|point| {
        point.suite == Suite::OFFSET_READ
            && point.routine == Routine::READ
            && point.variant.is_none()
    });
    let here = reads.clone().find(|point| point.distance == Some(offset))?;
    let fastest = reads.filter(|point| point.size == here.size).map(Point::rate).max()?;
    Some((fastest.over(here.rate()), here.size?))
}
