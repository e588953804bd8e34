//! The writer's buffer: random bytes, so that a misplaced one shows.

use std::{fs, io};

use crate::memory::Pages;

pub(super) const BUFFER: usize = 256 << 10;
const HUGE_PAGE: usize = 2 << 20;

pub(super) struct Source {
    pages: Pages,
    start: usize,
}

impl Source {
    pub(super) fn on_small_pages() -> io::Result<Self> {
        Ok(Self::filled(Pages::fresh(BUFFER)?, 0))
    }

    /// `None` when the kernel did not really grant one.
    pub(super) fn on_huge_pages() -> io::Result<Option<Self>> {
        let pages = Pages::fresh(2 * HUGE_PAGE)?;
        if pages.ask_for_huge_pages().is_err() {
            return Ok(None);
        }
        let start = pages.as_ptr().align_offset(HUGE_PAGE);
        let source = Self::filled(pages, start);
        let maps = fs::read_to_string("/proc/self/smaps").unwrap_or_default();
        Ok(has_huge_page(&maps, source.bytes().as_ptr().addr()).then_some(source))
    }

    fn filled(mut pages: Pages, start: usize) -> Self {
        fastrand::fill(&mut pages[start..][..BUFFER]);
        Self { pages, start }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.pages[self.start..][..BUFFER]
    }
}

fn has_huge_page(smaps: &str, address: usize) -> bool {
    let holds_address = |line: &str| {
        let (first, end) = line.split(' ').next()?.split_once('-')?;
        Some(
            (usize::from_str_radix(first, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
                .contains(&address),
        )
    };
    let mut mapping = smaps.lines().skip_while(|line| holds_address(line) != Some(true));
    mapping
        .find_map(|line| line.strip_prefix("AnonHugePages:"))
        .is_some_and(|size| size.trim() != "0 kB")
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_buffers_own_mapping_counts() {
        let smaps =
            "1000-2000 rw-p\nAnonHugePages:  0 kB\n2000-9000 rw-p\nAnonHugePages:  2048 kB\n";
        assert_eq!(
            [0x1800, 0x2000, 0x9000].map(|at| super::has_huge_page(smaps, at)),
            [false, true, false]
        );
    }
}
