//! Which C library a program has, and which settings that heeds.

use offsetbench_report::analysis::Tunable;

use super::code_map::is_loader;
use super::object_file::{Elf, ObjectFile, section_bytes, with_elf};

/// How musl's `memcpy` starts: it keeps RDI, and tests the length and the alignment.
const MUSL_MEMCPY: &[u8] = b"\x48\x89\xf8\x48\x83\xfa\x08\x72\x14\xf7\xc7\x07\x00\x00\x00";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CLibrary {
    Glibc(GlibcBuild),
    Musl,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GlibcBuild {
    pub(crate) is_static: bool,
    /// What keeps it from `rep movsb`; absent for a build without tunables.
    pub(crate) tunable: Option<Tunable>,
    /// The same, and from its non-temporal loop too.
    pub(crate) tunable_for_large_too: Option<Tunable>,
}

impl CLibrary {
    /// Of a dynamic loader or a static program, stripped or not. Either holds its tunables' names,
    /// which tell more than a version does.
    pub(super) fn of(object: &ObjectFile) -> Option<Self> {
        with_elf(object.file.as_ref()?, |elf| Self::in_file(elf, is_loader(&object.name)))?
    }

    fn in_file(elf: &Elf<'_>, is_loader: bool) -> Option<Self> {
        let data = [".rodata", ".data.rel.ro", ".data"].map(|name| section_bytes(elf, name));
        let knows =
            |name: &str| data.iter().flatten().any(|bytes| contains(bytes, name.as_bytes()));
        let build = GlibcBuild {
            is_static: !is_loader,
            tunable: Tunable::for_build(knows, false),
            tunable_for_large_too: Tunable::for_build(knows, true),
        };
        if build.tunable.is_none() && contains(&section_bytes(elf, ".text")?, MUSL_MEMCPY) {
            return Some(Self::Musl);
        }
        (is_loader || build.tunable.is_some()).then_some(Self::Glibc(build))
    }
}

/// Whether this place in a static glibc is in its `memcpy`, for when no symbol says so. That
/// function ends with its non-temporal loops, and hardly any other code has their `sfence`.
pub(super) fn is_in_memcpy(object: &ObjectFile, address: u64) -> bool {
    const SFENCE: &[u8] = b"\x0f\xae\xf8";
    const REST_OF_MEMCPY: usize = 1536;
    contains(&object.code_at(address, REST_OF_MEMCPY).unwrap_or_default(), SFENCE)
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window[0] == part[0] && window == part)
}
