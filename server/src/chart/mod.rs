//! Charts as SVG. Colours are attributes, so a chart stands alone as a file; inside a page, the
//! style sheet overrides them by class.

mod by_distance;
mod by_size;
mod choices;
mod file;
mod frame;
mod legend;
mod lines;
mod panel;
mod plot;
mod scale;
mod strips;
#[cfg(test)]
mod tests;
mod zoom;

pub(crate) use self::by_distance::{Curve, SweepChart};
pub(crate) use self::by_size::size_chart;
pub(crate) use self::choices::{Lane, Lanes, choice_chart};
pub(crate) use self::frame::Chart;
pub(crate) use self::legend::LineName;
pub(crate) use self::panel::Line;
pub(crate) use self::strips::{STRIP_DISTANCES, Strip, StripRow, strip_chart};
