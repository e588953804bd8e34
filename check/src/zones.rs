//! Where this machine's slow distances lie.

use std::io;

use offsetbench_measure::calibration::Calibration;
use offsetbench_report::analysis::Zone;
use offsetbench_report::{Distance, Window};
use serde::{Deserialize, Serialize};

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
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Zones {
    pub(crate) windows: Vec<Window>,
    pub(crate) shoulders: Vec<Window>,
    pub(crate) basis: Basis,
}

impl Zones {
    pub fn given(window: Window) -> Self {
        Self { windows: vec![window], shoulders: Vec::new(), basis: Basis::Given }
    }

    pub fn measure() -> io::Result<Self> {
        let reading = Calibration::of_this_cpu().sweep()?;
        Ok(Self {
            windows: reading.windows.iter().map(|slow| slow.window).collect(),
            shoulders: reading.shoulders.iter().map(|shoulder| shoulder.distances).collect(),
            basis: if reading.is_noisy() { Basis::Noisy } else { Basis::Measured },
        })
    }

    pub(crate) fn of(&self, distance: Distance) -> Zone {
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
