//! The first distances of several sweeps, each as a strip that is darker where it is slower.

use askama::Template;
use offsetbench_report::analysis::CLEAN_UP_TO;

use super::frame::{Chart, WIDTH, snap, text_width, wrapped};

pub(crate) const STRIP_DISTANCES: usize = 128;
/// The slowdown past which each shade starts, and how opaque it is. They differ in lightness, so
/// that nobody has to tell colours apart.
const SHADES: [(f64, f64); 3] = [(CLEAN_UP_TO, 0.3), (4.0, 0.62), (10.0, 1.0)];
const TICKS: [usize; 7] = [0, 16, 32, 48, 64, 96, 127];
const LABEL_HEIGHT: f64 = 22.0;
const CAPTION_HEIGHT: f64 = 15.0;
const STRIP_HEIGHT: f64 = 17.0;
const KEY_WIDTH: f64 = 146.0;
/// The part of a strip that no known window reaches, and that has room for a few words.
const FREE_WIDTH: f64 = 0.7 * WIDTH;

#[derive(Default)]
pub(crate) struct StripRow {
    pub(crate) name: String,
    pub(crate) platform: String,
    pub(crate) verdict: String,
    /// Stands beneath the verdict.
    pub(crate) evidence: String,
    /// None leaves a visible gap.
    pub(crate) strips: Vec<Strip>,
}

pub(crate) struct Strip {
    /// Stands above it, where a row has several.
    pub(crate) caption: Option<String>,
    /// One for each distance.
    pub(crate) slowdowns: Vec<f64>,
}

#[derive(Template)]
#[template(path = "charts/strips.svg", escape = "html")]
struct StripsSvg<'a> {
    title: &'a str,
    /// For a reader who cannot see it.
    description: String,
    height: f64,
    labels: Vec<(f64, &'a StripRow)>,
    /// With the end of the line at which each stands.
    captions: Vec<(f64, &'static str, String)>,
    strips: Vec<f64>,
    gaps: Vec<f64>,
    blots: Vec<Blot>,
    axis_y: f64,
    ticks: Vec<(f64, usize)>,
    keys: Vec<(Blot, String)>,
}

/// Adjacent distances of one shade.
struct Blot {
    x: f64,
    y: f64,
    width: f64,
    opacity: f64,
}

pub(crate) fn strip_chart(name: &str, title: &str, rows: &[StripRow]) -> Chart {
    let (mut labels, mut captions, mut blots) = (Vec::new(), Vec::new(), Vec::new());
    let (mut strips, mut gaps, mut y) = (Vec::new(), Vec::new(), 0.0);
    for row in rows {
        y += LABEL_HEIGHT;
        labels.push((y - 4.0, row));
        let is_plain = row.strips.first().is_none_or(|strip| strip.caption.is_none());
        captions.push((y + 12.0, "end", row.evidence.clone()));
        if !is_plain || text_width(&row.evidence) > FREE_WIDTH {
            y += CAPTION_HEIGHT;
        }
        if row.strips.is_empty() {
            gaps.push(y);
            y += STRIP_HEIGHT;
        }
        for strip in &row.strips {
            for line in strip.caption.iter().flat_map(|caption| wrapped(caption, WIDTH)) {
                y += CAPTION_HEIGHT;
                captions.push((y - 3.0, "start", line));
            }
            strips.push(y);
            blots.extend(blots_of(&strip.slowdowns, y));
            y += STRIP_HEIGHT + 1.0;
        }
    }
    let key = |(position, &(from, opacity)): (usize, &(f64, f64))| {
        let blot = Blot { x: KEY_WIDTH * position as f64, y: y + 42.0, width: 16.0, opacity };
        (blot, format!("over {from}x slower"))
    };
    let describe = |row: &StripRow| {
        format!("{} {}: {} {}.", row.name, row.platform, row.verdict, row.evidence)
    };
    let svg = StripsSvg {
        title,
        description: rows.iter().map(describe).collect::<Vec<_>>().join(" "),
        height: y + 60.0,
        labels,
        strips,
        gaps,
        captions,
        blots,
        axis_y: y + 2.0,
        ticks: TICKS.map(|distance| (x_of(distance as f64 + 0.5), distance)).into(),
        keys: SHADES.iter().enumerate().map(key).collect(),
    };
    Chart::new(name, title, svg.height, svg.to_string())
}

fn blots_of(slowdowns: &[f64], y: f64) -> Vec<Blot> {
    let shade = |&slowdown: &f64| SHADES.iter().rfind(|(from, _)| slowdown > *from);
    let (mut blots, mut first) = (Vec::new(), 0.0);
    for alike in slowdowns.chunk_by(|one, next| shade(one) == shade(next)) {
        let (x, end) = (x_of(first), x_of(first + alike.len() as f64));
        blots.extend(shade(&alike[0]).map(|&(_, opacity)| Blot {
            x,
            y,
            width: snap(end - x),
            opacity,
        }));
        first += alike.len() as f64;
    }
    blots
}

fn x_of(distance: f64) -> f64 {
    snap(WIDTH * distance / STRIP_DISTANCES as f64)
}
