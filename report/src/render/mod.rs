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
mod shell;
mod table;
mod tables;
mod thresholds;
mod words;

pub use advice::{Advice, advice, advice_for_this_machine};
pub use benchtest::{benchtest_json, benchtest_json_of_runs};
pub use csv::CsvWriter;
pub use fingerprint::fingerprint;
pub use form::{Form, fix_path};
pub use large_copy::{confirmation_sentence, loop_table};
pub use meaning::{Meaning, Outlook, meaning};
pub use measurements::{
    MEASUREMENT_HEADER, measurement_cells, measurements, write_measurements_csv,
};
pub use shell::export_line;
pub use table::{Cell, Table, WIDTH, ascii, wrap};
pub use tables::{counter_table, large_read_table, other_suites, point_table};
pub use thresholds::{threshold_notes, threshold_table, tuning_advice};
pub use words::{MASKED, join, sentence, shoulder_words};
