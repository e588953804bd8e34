//! A document outside of its page: for a mailing list, a spreadsheet, or the card beside a link.

mod csv;
mod mail_grid;
mod preview;
mod text;

pub(crate) use self::csv::{Provenance, sheet};
