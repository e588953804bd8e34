//! Small pieces of wording that several documents share.

use std::fmt;

use offsetbench_report::ALLOCATORS;
use offsetbench_report::render::{WIDTH, ascii, wrap};

use crate::cohort::Support;

/// "1 machine", "2 machines".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "3 machines on 2 networks", or just "1 machine".
impl fmt::Display for Support {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.machines {
            1 => f.write_str("1 machine"),
            machines => write!(f, "{machines} machines on {}", counted(self.networks, "network")),
        }
    }
}

/// "19.3x".
pub(crate) fn times(factor: impl Into<f64>) -> String {
    format!("{:.1}x", factor.into())
}

pub(crate) fn capitalised(mut text: String) -> String {
    if let Some(first_letter) = text.get_mut(..1) {
        first_letter.make_ascii_uppercase();
    }
    text
}

/// "a, b and c".
pub(crate) fn listed(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// "a, b and 3 more".
pub(crate) fn listed_up_to(items: &[String], most: usize) -> String {
    match items.split_at_checked(most) {
        Some((named, others)) if !others.is_empty() => {
            format!("{} and {} more", named.join(", "), others.len())
        }
        _ => listed(items),
    }
}

/// Lines of ASCII that fit a mail.
pub(crate) fn paragraph(text: &str) -> String {
    wrap(&ascii(text), WIDTH).join("\n") + "\n"
}

/// Where allocators put a large buffer in its page, as marks on a chart.
pub(crate) fn allocator_marks() -> Vec<(i64, &'static str)> {
    let fixed = ALLOCATORS.iter().filter(|allocator| allocator.is_fixed);
    fixed.map(|allocator| (allocator.offset.index() as i64, allocator.name)).collect()
}
