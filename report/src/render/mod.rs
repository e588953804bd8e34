//! An analysis in words and tables, shared by the terminal and the site.

mod advice;
mod benchtest;
mod csv;
mod fingerprint;
mod form;
mod large_copy;
mod layout;
mod meaning;
mod measurements;
mod reasons;
mod repeat;
mod run_csv;
mod shell;
mod table;
mod tables;
mod thresholds;
mod words;

pub use advice::{Advice, advice, brief_advice, offset_sentence};
pub use benchtest::{benchtest_json, benchtest_json_of_runs};
pub use csv::CsvWriter;
pub use fingerprint::fingerprint;
pub use form::{Form, fix_path};
pub use large_copy::{confirmation_sentence, large_suite_table, loop_table};
pub use meaning::{Meaning, Outlook, meaning};
pub use measurements::write_measurements_csv;
pub use reasons::MASKED;
pub(crate) use reasons::rounded_slowdown;
pub use repeat::memcpy_loop_command;
pub use run_csv::write_run_csv;
pub use shell::export_line;
pub use table::{Cell, Table, WIDTH, ascii, wrap};
pub use tables::{
    counter_table, duel_table, ladder_table, large_read_table, other_suites, point_label,
    point_table,
};
pub use thresholds::{crossover_table, threshold_notes, threshold_table, tuning_advice};
pub use words::{extent_words, join, sentence, shoulder_words};
