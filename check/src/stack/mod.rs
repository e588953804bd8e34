//! From a thread's registers and stack to its callers, and from their addresses to names.

mod c_library;
mod code_map;
mod frame;
mod go;
mod location;
mod naming;
mod object_file;
mod perf_map;
mod symbols;
mod top;
mod unwinder;

pub(super) use self::c_library::{CLibrary, GlibcBuild};
pub(super) use self::code_map::{CodeMap, Mapping};
pub use self::frame::{Frame, Runtime};
pub(super) use self::location::{Caller, Symbolized};
#[cfg(test)]
pub(super) use self::location::{CodeLocation, Linkage};
pub(super) use self::top::StackTop;
pub(super) use self::unwinder::Unwinder;
