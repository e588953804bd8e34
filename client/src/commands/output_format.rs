//! The forms in which `show` prints what was saved.

use clap::ValueEnum;

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum OutputFormat {
    /// The verdicts in words
    #[default]
    Text,
    /// The summary
    Json,
    /// Every figure of one report, or the rows of several
    Csv,
    /// For glibc's compare_strings.py: a column for each routine, or for each of several reports
    Benchtest,
}
