//! Which distances a chart shows.

use offsetbench_report::{Distance, Window};

pub(super) const PAGE: i64 = Distance::COUNT as i64;
const MOST_ZOOMS: usize = 3;

/// Both ends are included. They may lie outside 0..4096, so that a stretch can wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stretch {
    pub(super) first: i64,
    pub(super) last: i64,
}

impl Stretch {
    /// Distance 0 goes in the middle, where a dip beside it cannot hide under the axis.
    pub(super) const WHOLE_PAGE: Self = Self { first: -PAGE / 2, last: PAGE / 2 - 1 };
    const AROUND_ZERO: Self = Self { first: -24, last: 88 };

    /// The window with a margin before it, and twice that after it, where a shoulder may be.
    fn around(window: &Window) -> Self {
        let width = window.width() as i64;
        let start = Self::WHOLE_PAGE.unwrapped(window.first().index() as i64);
        let margin = (width * 3 / 4).max(24).min((PAGE - width) / 3);
        Self { first: start - margin, last: start + width + 2 * margin - 1 }
    }

    /// How many distances each point must stand for, if there are to be at most `points`.
    pub(super) fn distances_a_point(self, points: usize) -> usize {
        ((self.last - self.first + 1) as usize).div_ceil(points)
    }

    /// The first number from this stretch's start that stands for `distance`.
    fn unwrapped(self, distance: i64) -> i64 {
        self.first + (distance - self.first).rem_euclid(PAGE)
    }
}

/// The windows with their margins, merged where they meet, and nearest to distance 0 first.
/// There is always at least one.
pub(super) fn zooms(windows: &[Window]) -> Vec<Stretch> {
    let mut wanted: Vec<_> = windows.iter().map(Stretch::around).collect();
    wanted.sort_unstable();
    let mut zooms: Vec<Stretch> = Vec::new();
    for stretch in wanted {
        match zooms.last_mut() {
            Some(open) if stretch.first <= open.last => {
                open.last = open.last.max(stretch.last).min(open.first + PAGE - 1);
            }
            _ => zooms.push(stretch),
        }
    }
    zooms.sort_by_key(|zoom| zoom.first.abs());
    zooms.truncate(MOST_ZOOMS);
    if zooms.is_empty() { vec![Stretch::AROUND_ZERO] } else { zooms }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn window(first: i64, last: i64) -> Window {
        Window::new(Distance::wrapping(first), Distance::wrapping(last))
    }

    #[test]
    fn zooms_follow_the_windows_and_merge_across_zero() {
        let stretch = |first, last| Stretch { first, last };
        assert_eq!(zooms(&[]), [Stretch::AROUND_ZERO]);
        assert_eq!(zooms(&[window(1, 31), window(4065, 4095)]), [stretch(-55, 79)]);
        assert_eq!(
            zooms(&[window(1000, 1003), window(4064, 15)]),
            [stretch(-68, 87), stretch(976, 1051)]
        );
    }
}
