use std::cell::Cell;

use indicatif::{ProgressBar, ProgressStyle};

use crate::terminal::tell;

const STEPS_PER_SUITE: u64 = 100;

/// Draws only when told to, between samples: a ticking thread would disturb them.
pub(super) struct Progress {
    bar: ProgressBar,
    cpu: usize,
    suites_begun: Cell<u64>,
}

impl Progress {
    pub(super) fn start(suites: usize, cpu: usize) -> Self {
        let style = ProgressStyle::with_template("Measuring [{bar:24}] {wide_msg}");
        let style = style.expect("the template is valid").progress_chars("=> ");
        let bar = ProgressBar::new(suites as u64 * STEPS_PER_SUITE).with_style(style);
        Self { bar, cpu, suites_begun: Cell::new(0) }
    }

    pub(super) fn begin(&self, suite: &str) {
        self.suites_begun.update(|count| count + 1);
        if self.bar.is_hidden() {
            tell(&format!("Measuring {suite} on CPU {}", self.cpu));
        }
        self.at(0, suite);
    }

    /// How far the current suite has come.
    pub(super) fn at(&self, percent: u64, doing: &str) {
        self.bar.set_position((self.suites_begun.get() - 1) * STEPS_PER_SUITE + percent);
        self.bar.set_message(doing.to_owned());
    }

    pub(super) fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
