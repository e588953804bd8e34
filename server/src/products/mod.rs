//! What CPUs are sold as: the tables in `server/data`, and the words of their names.

mod rules;
mod series;
mod table;
mod tsv;
mod vouching;
pub(crate) mod words;

pub(crate) use self::rules::{Rule, rule_for, rules};
pub(crate) use self::series::{known_as, series_named};
pub(crate) use self::table::{Product, products};
pub(crate) use self::tsv::rows;
pub(crate) use self::vouching::{is_known_brand, known_steppings};
