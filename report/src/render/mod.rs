//! A report in words and tables, shared by the terminal and the site.

mod export;
mod fingerprint;
mod table;
mod tables;
mod words;

pub use export::{benchtest_json, measurements_csv};
pub use fingerprint::fingerprint;
pub use table::{Cell, Table, WIDTH, ascii, wrap};
pub use tables::{
    counter_table, duel_table, ladder_table, large_read_table, other_suites, point_label,
    point_table,
};
pub use words::{Advice, advice, join, memcpy_loop_command, verdict_sentence};
