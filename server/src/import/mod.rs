//! Stores runs that the operator brings, through the checks of an upload.

mod files;
mod importer;
mod reference;

pub(crate) use self::files::reports_in;
pub(crate) use self::importer::{Imported, Importer, SourceName};
pub(crate) use self::reference::{REFERENCE_RUNS, REFERENCE_SOURCE, import_reference_runs};
