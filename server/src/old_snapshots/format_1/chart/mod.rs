//! The charts of format 1, which stored figures and no drawings.

mod bars;
mod by_distance;
mod by_size;
mod frame;
mod legend;
mod lines;
mod panel;
mod plot;
mod scale;
mod zoom;

pub(super) use self::bars::{Bar, bar_chart};
pub(super) use self::by_distance::{Curve, SweepChart};
pub(super) use self::by_size::size_chart;
pub(super) use self::frame::figure;
pub(super) use self::panel::Line;
