//! Places in a program's code, before they get names.

use std::collections::HashMap;

use super::c_library::CLibrary;
use super::frame::Frame;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::check) enum CodeLocation {
    /// At an address as the file itself counts them, whatever process it was loaded into.
    InObject { object: usize, offset: u64 },
    /// In code that has no file, such as a JIT compiler's, which that process's perf map may name.
    Generated { perf_map: usize, address: u64 },
    /// In further files or processes than are kept track of.
    Unknown,
}

/// Who asked for a copy.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::check) struct Caller {
    /// The innermost first.
    pub(in crate::check) stack: Vec<CodeLocation>,
    pub(in crate::check) linkage: Option<Linkage>,
}

/// The object that tells which C library a process has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::check) struct Linkage {
    pub(in crate::check) object: usize,
}

/// What the files say of some callers.
#[derive(Default)]
pub(in crate::check) struct Symbolized {
    /// Several where functions were inlined, the innermost first.
    pub(in crate::check) frames: HashMap<CodeLocation, Vec<Frame>>,
    pub(in crate::check) libraries: HashMap<Linkage, CLibrary>,
}
