//! The operator's commands. They work beside a running server.

mod archive;
mod backup;
mod import;
mod moderate;
mod reanalyze;
mod reapply;
mod recent;
mod recover;

pub(crate) use self::backup::backup;
pub(crate) use self::import::import;
pub(crate) use self::moderate::{moderate, snapshots_of};
pub(crate) use self::reanalyze::reanalyze;
pub(crate) use self::reapply::reapply;
pub(crate) use self::recent::recent;
pub(crate) use self::recover::{Recovery, recover};
