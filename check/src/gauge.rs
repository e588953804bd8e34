//! What is measured of this machine: where its slow distances lie, and what copies cost there.

use std::io;
use std::time::{Duration, Instant};

use offsetbench_report::analysis::Zone;
use offsetbench_report::{Distance, Window};
use serde::{Deserialize, Serialize};

use offsetbench_measure::calibration::{Baseline, Calibration, CopyKind};

/// For timing the copies that were seen: this long to judge them, and as long again to price them.
const BUDGET: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    #[default]
    Measured,
    /// Measured, on a machine so busy that a window may have been missed or made up.
    Noisy,
    Given,
}

/// Where `rep movsb` is slow at 4 KiB. Copies there are the suspects, and each is timed afterwards.
#[derive(Clone, Default)]
pub(super) struct Zones {
    pub(super) windows: Vec<Window>,
    pub(super) shoulders: Vec<Window>,
    pub(super) basis: Basis,
}

impl Zones {
    pub(super) fn of(&self, distance: Distance) -> Zone {
        let is_in = |ranges: &[Window]| ranges.iter().any(|range| range.contains(distance));
        if is_in(&self.windows) {
            Zone::Window
        } else if is_in(&self.shoulders) {
            Zone::Shoulder
        } else {
            Zone::Clear
        }
    }
}

pub struct Gauge {
    calibration: Calibration,
    pub(super) zones: Zones,
}

impl Gauge {
    /// Measures this CPU's window, unless one is given.
    pub fn new(given: Option<Window>) -> io::Result<Self> {
        let calibration = Calibration::new();
        if let Some(window) = given {
            let zones = Zones { windows: vec![window], shoulders: Vec::new(), basis: Basis::Given };
            return Ok(Self { calibration, zones });
        }
        let reading = calibration.sweep()?;
        let zones = Zones {
            windows: reading.windows.iter().map(|slow| slow.window).collect(),
            shoulders: reading.shoulders.iter().map(|shoulder| shoulder.distances).collect(),
            basis: if reading.is_noisy() { Basis::Noisy } else { Basis::Measured },
        };
        Ok(Self { calibration, zones })
    }

    /// Makes comparisons until their time is up. It also gives `None` for one that fails, as for
    /// want of memory.
    pub(super) fn stopwatch(&self) -> impl FnMut(CopyKind, Distance, Baseline) -> Option<f64> {
        let (mut judging, mut pricing) = (Duration::ZERO, Duration::ZERO);
        move |kind, distance, comparison| {
            let spent = if comparison == Baseline::Slowdown { &mut judging } else { &mut pricing };
            if *spent > BUDGET {
                return None;
            }
            let started = Instant::now();
            let factor = self.calibration.compare(kind, distance, comparison).ok();
            *spent += started.elapsed();
            factor
        }
    }
}
