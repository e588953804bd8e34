//! A citable page as data. Its HTML, its text and its charts all come from one [`Document`], so
//! they cannot disagree.
//!
//! [`model`] has what a document is made of, and [`words`] what all pages say alike. [`cohorts`]
//! and [`run`] make the documents, and [`export`] turns them into text and CSV.

mod case;
mod cohorts;
mod export;
mod model;
mod run;
#[cfg(test)]
pub(crate) mod tests;
mod thresholds;
mod trials;
mod words;

pub(crate) use self::cohorts::{
    BuildLists, Known, Position, Standings, offset_table, what_is_known,
};
pub(crate) use self::export::{Provenance, sheet};
pub(crate) use self::model::{Block, Document, Grid, GridRow};
pub(crate) use self::run::{OtherRun, RunContext, write_run_csv};
pub(crate) use self::trials::{trial_answers, trial_title};
pub(crate) use self::words::{
    Headline, Span, Statement, capitalised, counted, family_title, what_it_added,
};
