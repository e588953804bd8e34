//! Horizontal bars for any labelled figures.

use askama::Template;

use super::{CHARACTER_WIDTH, Chart, Key, WIDTH, figure, legend, shortened, snap};

const BAR: f64 = 14.0;
/// Leaves room for the value at the bar's end.
const LONGEST: f64 = WIDTH - 150.0;

/// One label, with a value for each series that has it.
pub(crate) struct Bar {
    pub(crate) label: String,
    pub(crate) values: Vec<Option<f64>>,
}

#[derive(Template)]
#[template(path = "charts/bars.svg", escape = "html")]
struct Svg<'a> {
    title: &'a str,
    height: f64,
    keys: Vec<Key>,
    labels: Vec<(f64, String)>,
    bars: Vec<Laid>,
}

struct Laid {
    series: usize,
    y: f64,
    width: f64,
    text: String,
}

pub(crate) fn bar_chart(
    name: &str,
    title: &str,
    unit: &str,
    series: &[&str],
    bars: &[Bar],
) -> Chart {
    // Bars have no dashes, so numbers tell the series apart.
    let number =
        |index: usize| if series.len() > 1 { format!("{}: ", index + 1) } else { String::new() };
    let names: Vec<_> =
        series.iter().enumerate().map(|(i, name)| format!("{}{name}", number(i))).collect();
    let (keys, mut y) = legend(names.iter().map(String::as_str));
    let largest = bars
        .iter()
        .flat_map(|bar| bar.values.iter().flatten())
        .fold(f64::MIN_POSITIVE, |a, &b| a.max(b));
    let (mut labels, mut laid) = (Vec::new(), Vec::new());
    for bar in bars {
        labels.push((y + 16.0, shortened(&bar.label, (WIDTH / CHARACTER_WIDTH) as usize)));
        y += 21.0;
        for (series, value) in bar.values.iter().take(keys.len()).enumerate() {
            let Some(value) = *value else { continue };
            let text = format!("{}{} {unit}", number(series), figure(value));
            laid.push(Laid { series, y, width: snap(LONGEST * value / largest).max(1.0), text });
            y += BAR;
        }
    }
    let svg = Svg { title, height: y + 6.0, keys, labels, bars: laid }.to_string();
    Chart { name: name.into(), title: title.into(), svg }
}
