//! Bars along a size axis: which way glibc takes, above which way is the fastest.

use askama::Template;
use offsetbench_report::Size;
use offsetbench_report::glibc::Way;

use super::frame::{Chart, WIDTH, snap, text_width, wrapped};
use super::legend::STYLES;

const LEFT: f64 = 52.0;
/// The axis runs between these powers of two.
const OCTAVES: (f64, f64) = (9.0, 29.0);
const TICKS: [Size; 4] = [Size::kib(4), Size::kib(256), Size::mib(4), Size::mib(64)];
const LINE_HEIGHT: f64 = 15.0;
const BAR_HEIGHT: f64 = 17.0;
/// Bold text is up to this many times wider than plain text.
const BOLD_WIDENING: f64 = 1.2;

/// The bars of `memcpy`, or those of `memset`.
pub(crate) struct Lanes {
    pub(crate) function: &'static str,
    pub(crate) lanes: Vec<Lane>,
}

pub(crate) struct Lane {
    pub(crate) label: &'static str,
    /// Whose bar it is, where there are several of its kind.
    pub(crate) caption: Option<String>,
    /// A way, or `None` for a tie, over the sizes from the first up to the second.
    pub(crate) ways: Vec<(Size, Size, Option<Way>)>,
    /// What is wrong over those sizes, drawn below the bar.
    pub(crate) faults: Vec<(Size, Size, String)>,
}

#[derive(Default, Template)]
#[template(path = "charts/choices.svg", escape = "html")]
struct ChoicesSvg<'a> {
    title: &'a str,
    height: f64,
    texts: Vec<PlacedText>,
    blocks: Vec<PlacedWay>,
    faults: Vec<PlacedFault>,
    ticks: Vec<f64>,
    axis_y: f64,
}

struct PlacedText {
    x: f64,
    y: f64,
    anchor: &'static str,
    is_bold: bool,
    text: String,
}

struct PlacedWay {
    x: f64,
    y: f64,
    width: f64,
    /// `None` for a tie.
    series: Option<usize>,
}

struct PlacedFault {
    x: f64,
    y: f64,
    width: f64,
}

/// `remarks` are paragraphs that stand below the axis.
pub(crate) fn choice_chart(
    name: &str,
    title: &str,
    functions: &[Lanes],
    remarks: &[String],
) -> Chart {
    let mut svg = ChoicesSvg { title, ..ChoicesSvg::default() };
    for Lanes { function, lanes } in functions {
        svg.add_line(0.0, function.to_string(), true);
        for lane in lanes {
            svg.add_lane(lane);
        }
    }
    svg.height += 4.0;
    svg.axis_y = svg.height;
    svg.height += LINE_HEIGHT;
    for size in TICKS {
        svg.ticks.push(x_of(size));
        svg.add_text(x_of(size), svg.height, "middle", size.short());
    }
    svg.height += 4.0;
    for line in remarks.iter().flat_map(|remark| wrapped(remark, WIDTH)) {
        svg.add_line(0.0, line, false);
    }
    Chart::new(name, title, svg.height, svg.to_string())
}

impl ChoicesSvg<'_> {
    fn add_lane(&mut self, lane: &Lane) {
        if let Some(caption) = &lane.caption {
            self.add_line(LEFT, caption.clone(), false);
        }
        let (y, baseline) = (self.height, self.height + BAR_HEIGHT - 5.0);
        self.add_text(0.0, baseline, "start", lane.label.into());
        for &(from, to, way) in &lane.ways {
            let (x, width) = span(from, to);
            let (series, names) = match way {
                Some(Way::Rep) => (Some(0), ["rep", "rep", "r"]),
                Some(Way::Vector) => (Some(1), ["vector", "vec", "v"]),
                Some(Way::NonTemporal) => (Some(2), ["non-temporal", "NT", "N"]),
                None => (None, ["tie", "tie", "="]),
            };
            self.blocks.push(PlacedWay { x, y, width, series });
            if let Some(name) = names.into_iter().find(|name| text_width(name) <= width) {
                self.add_text(snap(x + width / 2.0), baseline, "middle", name.into());
            }
        }
        self.height += BAR_HEIGHT + 2.0;
        for (from, to, fault) in &lane.faults {
            let (x, width) = span(*from, *to);
            self.faults.push(PlacedFault { x, y: self.height + 1.0, width });
            self.height += 3.0;
            let furthest = WIDTH - BOLD_WIDENING * text_width(fault);
            self.add_line(snap(x.min(furthest)), fault.clone(), true);
        }
    }

    fn add_line(&mut self, x: f64, text: String, is_bold: bool) {
        self.height += LINE_HEIGHT;
        self.texts.push(PlacedText { x, y: self.height - 4.0, anchor: "start", is_bold, text });
    }

    fn add_text(&mut self, x: f64, y: f64, anchor: &'static str, text: String) {
        self.texts.push(PlacedText { x, y, anchor, is_bold: false, text });
    }
}

fn span(from: Size, to: Size) -> (f64, f64) {
    (x_of(from), snap(x_of(to) - x_of(from)))
}

fn x_of(size: Size) -> f64 {
    let (first, last) = OCTAVES;
    let octave = (size.0 as f64).log2().clamp(first, last);
    snap(LEFT + (WIDTH - LEFT) * (octave - first) / (last - first))
}
