//! Places in a program's code, before they get names.

use std::collections::HashMap;

use super::c_library::CLibrary;
use super::frame::Frame;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CodeLocation {
    /// At an address as the file itself counts them, whatever process it was loaded into.
    InObject { object: usize, offset: u64 },
    /// In code that has no file, such as a JIT compiler's, which that process's perf map may name.
    Generated { perf_map: usize, address: u64 },
    /// In further files or processes than are kept track of.
    Unknown,
}

/// Who asked for a copy.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Caller {
    /// The innermost first.
    pub(crate) stack: Vec<CodeLocation>,
    pub(crate) linkage: Option<Linkage>,
}

/// The object that tells which C library a process has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Linkage {
    pub(crate) object: usize,
}

/// What the files say of some callers.
#[derive(Default)]
pub(crate) struct Symbolized {
    /// Several where functions were inlined, the innermost first.
    pub(crate) frames: HashMap<CodeLocation, Vec<Frame>>,
    pub(crate) libraries: HashMap<Linkage, CLibrary>,
}
