//! Axes: where a value lies, and which values get a tick.

use offsetbench_report::{Distance, Size};

pub(super) struct Scale {
    from: f64,
    to: f64,
    logarithmic: bool,
    pub(super) ticks: Vec<AxisTick>,
}

pub(super) struct AxisTick {
    pub(super) value: f64,
    pub(super) label: String,
}

impl AxisTick {
    fn number(value: f64) -> Self {
        let label = format!("{value:.4}").trim_end_matches('0').trim_end_matches('.').into();
        Self { value, label }
    }

    fn distance(distance: i64) -> Self {
        Self { value: distance as f64, label: Distance::wrapping(distance).to_string() }
    }

    fn size(bytes: u64) -> Self {
        Self { value: bytes as f64, label: Size(bytes).to_string() }
    }
}

impl Scale {
    /// From 0 at the axis's start to 1 at its end; beyond that for a value outside.
    pub(super) fn position(&self, value: f64) -> f64 {
        let warp =
            |value: f64| if self.logarithmic { value.max(f64::MIN_POSITIVE).ln() } else { value };
        (warp(value) - warp(self.from)) / (warp(self.to) - warp(self.from))
    }

    pub(super) fn contains(&self, value: f64) -> bool {
        (0.0..=1.0).contains(&self.position(value))
    }

    /// From zero to a round number, in about `steps` steps.
    pub(super) fn from_zero(largest: f64, steps: f64) -> Self {
        let step = round_step(largest.max(1e-3) / steps);
        let count = (largest / step).ceil().max(1.0) as u32;
        let ticks = (0..=count).map(|index| AxisTick::number(f64::from(index) * step)).collect();
        Self { from: 0.0, to: f64::from(count) * step, logarithmic: false, ticks }
    }

    /// Between round numbers around the values.
    pub(super) fn logarithmic(smallest: f64, largest: f64) -> Self {
        let within_decade: &[f64] = match largest / smallest {
            ..3.0 => &[1.0, 1.25, 1.5, 2.0, 3.0, 4.0, 5.0, 6.5, 8.0],
            ..300.0 => &[1.0, 2.0, 5.0],
            _ => &[1.0],
        };
        let mut round = Vec::new();
        for power in -10..=10 {
            round.extend(within_decade.iter().map(|digits| digits * 10f64.powi(power)));
        }
        let first = round.iter().rposition(|&value| value < smallest).unwrap_or(0);
        let last = round.iter().position(|&value| value > largest).unwrap_or(round.len() - 1);
        let last = last.max(first + 1);
        let ticks = round[first..=last].iter().copied().map(AxisTick::number).collect();
        Self { from: round[first], to: round[last], logarithmic: true, ticks }
    }

    /// The ends may lie outside 0..4096, so that a stretch can wrap; the labels never do.
    pub(super) fn distances(first: i64, last: i64) -> Self {
        let step = ((last - first) as u64).div_ceil(7).next_power_of_two() as i64;
        let ticks = (first..=last).filter(|distance| distance % step == 0).map(AxisTick::distance);
        Self { from: first as f64, to: last as f64, logarithmic: false, ticks: ticks.collect() }
    }

    /// Between powers of two.
    pub(super) fn sizes(smallest: f64, largest: f64) -> Self {
        let first = smallest.log2().floor() as u32;
        let last = (largest.log2().ceil() as u32).max(first + 1);
        let step = (last - first).div_ceil(6);
        let powers = (first..=last).filter(|power| power % step == 0);
        let ticks = powers.map(|power| AxisTick::size(1 << power)).collect();
        Self { from: f64::from(first).exp2(), to: f64::from(last).exp2(), logarithmic: true, ticks }
    }
}

/// The first round number from `rough` up.
fn round_step(rough: f64) -> f64 {
    let magnitude = 10f64.powf(rough.log10().floor());
    let steps = [1.0, 2.0, 2.5, 5.0].map(|digits| digits * magnitude);
    steps.into_iter().find(|&step| step >= rough).unwrap_or(10.0 * magnitude)
}
