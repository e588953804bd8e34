//! Finds the windows of one sweep.

use super::curve::SweepShape;
use crate::analysis::rules::{AFFECTED_FROM, CLEAN_UP_TO, CONTROL_DIP_FROM, DIP_FROM, MOST_STRAYS};
use crate::units::{Distance, Rate, Window};
use crate::verdict::{Shoulder, Status};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlowWindow {
    pub window: Window,
    /// The usual rate over this window's median.
    pub slowdown: f64,
    /// How far the control dips nearby; 1 when it does not.
    pub control_dip: f64,
}

/// Where a distance lies in a sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Window,
    Shoulder,
    Clear,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SweepReading {
    /// The sweep's median, or its fast stretch's when most distances are slow.
    pub usual: Rate,
    /// In order of distance.
    pub windows: Vec<SlowWindow>,
    /// In order of distance.
    pub shoulders: Vec<Shoulder>,
    /// The deepest dip that is no window, because the control dips there too.
    pub shared_dip: Option<SlowWindow>,
    /// Slow distances that neither a window, their neighbours nor their alignment explain.
    pub strays: usize,
}

impl SweepReading {
    /// Reads a sweep against a control taken at the same time.
    ///
    /// # Panics
    /// Unless each has one rate for each distance, as in every parsed report.
    pub fn of(rates: &[Rate], control: Option<&[Rate]>) -> Self {
        let sweep = SweepShape::new(rates);
        let control = control.map(SweepShape::new);
        let mut windows = Vec::new();
        let mut shoulders = Vec::new();
        let mut shared_dips = Vec::new();
        for dip in sweep.dips() {
            let Some(depth) = sweep.depth(dip).filter(|&depth| depth > CLEAN_UP_TO) else {
                continue;
            };
            let control_dip = control_dip(control.as_ref(), dip);
            let own = own_windows(&sweep, dip, depth, control_dip);
            if own.is_empty() && control_dip > 1.0 {
                let slowdown = sweep.worst_block(dip);
                shared_dips.push(SlowWindow { window: dip, slowdown, control_dip });
            }
            shoulders.extend(own_shoulders(&sweep, control.as_ref(), dip, &own));
            for window in own {
                windows.push(SlowWindow { window, slowdown: sweep.slowdown(window), control_dip });
            }
        }
        windows.sort_unstable_by_key(|slow| slow.window);
        shoulders.sort_unstable_by_key(|shoulder| shoulder.distances);
        let explained: Vec<_> = windows.iter().map(|slow| slow.window).collect();
        Self {
            usual: sweep.usual,
            windows,
            shoulders,
            shared_dip: shared_dips.into_iter().max_by(|a, b| a.slowdown.total_cmp(&b.slowdown)),
            strays: sweep.strays(&explained),
        }
    }

    pub fn worst(&self) -> Option<&SlowWindow> {
        self.windows.iter().max_by(|a, b| a.own_slowdown().total_cmp(&b.own_slowdown()))
    }

    pub fn zone(&self, distance: Distance) -> Zone {
        if self.windows.iter().any(|slow| slow.window.contains(distance)) {
            Zone::Window
        } else if self.shoulders.iter().any(|shoulder| shoulder.distances.contains(distance)) {
            Zone::Shoulder
        } else {
            Zone::Clear
        }
    }

    /// The windows, and then the shoulders.
    pub fn slow_ranges(&self) -> impl Iterator<Item = Window> {
        let shoulders = self.shoulders.iter().map(|shoulder| shoulder.distances);
        self.windows.iter().map(|slow| slow.window).chain(shoulders)
    }

    pub fn is_noisy(&self) -> bool {
        self.strays > MOST_STRAYS
    }

    pub fn status(&self) -> Status {
        match self.worst() {
            _ if self.is_noisy() => Status::Inconclusive,
            None => Status::NotAffected,
            Some(worst) if worst.own_slowdown() >= AFFECTED_FROM => Status::Affected,
            Some(_) => Status::Inconclusive,
        }
    }
}

impl SlowWindow {
    /// With the control's dip divided out: what the thresholds apply to.
    pub fn own_slowdown(&self) -> f64 {
        self.slowdown / self.control_dip
    }
}

/// How far the control dips within `dip`; 1 when that is too little to count.
fn control_dip(control: Option<&SweepShape<'_>>, dip: Window) -> f64 {
    let slowdown = control.map_or(1.0, |control| control.worst_block(dip));
    if slowdown < CONTROL_DIP_FROM { 1.0 } else { slowdown }
}

/// The parts of `dip` that are slow even with the control's dip divided out.
fn own_windows(sweep: &SweepShape<'_>, dip: Window, depth: f64, control_dip: f64) -> Vec<Window> {
    // Edges lie at half the depth, on a log scale, so that a shoulder does not move them.
    let half_depth = (depth * control_dip).sqrt();
    let edge = half_depth.max(CLEAN_UP_TO * control_dip);
    sweep.slower_than(edge, half_depth, dip)
}

/// The shoulders of `windows`, unless the control is about as slow there.
fn own_shoulders(
    sweep: &SweepShape<'_>,
    control: Option<&SweepShape<'_>>,
    dip: Window,
    windows: &[Window],
) -> Vec<Shoulder> {
    let shoulder = |distances| {
        let slowdown = sweep.slowdown(distances);
        let shared = control.map_or(1.0, |control| control.slowdown(distances));
        let is_own = slowdown >= CLEAN_UP_TO && slowdown / shared > DIP_FROM;
        is_own.then_some(Shoulder { distances, slowdown })
    };
    sweep.beside(windows, dip).into_iter().filter_map(shoulder).collect()
}
