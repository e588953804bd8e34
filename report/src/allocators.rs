//! Where allocators put a large buffer in its page.

use crate::units::Distance;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocator {
    pub name: &'static str,
    pub offset: Distance,
    /// Whether it always picks `offset`. Otherwise that is one example of what it picks.
    pub is_fixed: bool,
}

/// The client times a large `read()` at each of these offsets, and charts mark the fixed ones.
pub const ALLOCATORS: &[Allocator] = &[
    Allocator { name: "malloc", offset: Distance::wrapping(0x10), is_fixed: true },
    Allocator { name: "CPython", offset: Distance::wrapping(0x30), is_fixed: true },
    // jemalloc picks a multiple of 64 at random.
    Allocator { name: "jemalloc", offset: Distance::wrapping(0x740), is_fixed: false },
];
