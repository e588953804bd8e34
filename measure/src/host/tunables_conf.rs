//! From 2.44, glibc also takes tunables from `/etc/tunables.conf`. `ldconfig` copies them into
//! `ld.so.cache`, and only that copy is in force, so it is the one to read.

use std::ffi::CStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
/// Where the header says at which offset the list of extra sections is.
const EXTENSION_OFFSET_AT: usize = 32;
const EXTENSION_MAGIC: usize = 0xeaa4_2174;
const SECTION_BYTES: usize = 16;
/// The first two words of the section that holds tunables: its signature and its version.
const TUNABLES_HEADER: [usize; 2] = [0x7c3b_a94f, 0x0100_0000];
const ENTRY_BYTES: usize = 32;

const ONLY_FOR_SETUID: usize = 0x20;
const FILTER: usize = 0xff00;
const FILTER_BY_PROGRAM: usize = 0x0100;

/// Whether the loader's `cache` sets any tunable for the `program` at this path.
pub(super) fn applies_to(cache: &[u8], program: &Path) -> bool {
    let cache = LoaderCache(cache);
    cache.tunables().is_some_and(|mut entries| entries.any(|at| cache.applies(at, program)))
}

struct LoaderCache<'a>(&'a [u8]);

impl LoaderCache<'_> {
    /// Where each entry starts.
    fn tunables(&self) -> Option<impl Iterator<Item = usize>> {
        let extension = self.word(EXTENSION_OFFSET_AT).filter(|_| self.0.starts_with(MAGIC))?;
        if self.word(extension)? != EXTENSION_MAGIC {
            return None;
        }
        let sections = (0..self.word(extension + 4)?).map(|n| extension + 8 + n * SECTION_BYTES);
        let start = sections
            .map_while(|section| self.word(section + 8))
            .find(|&start| [self.word(start), self.word(start + 4)] == TUNABLES_HEADER.map(Some))?;
        let entries = (0..self.word(start + 8)?).map(move |n| start + 16 + n * ENTRY_BYTES);
        Some(entries.take_while(|&entry| entry + ENTRY_BYTES <= self.0.len()))
    }

    fn applies(&self, entry: usize, program: &Path) -> bool {
        let flags = self.word(entry).unwrap_or_default();
        let names = [Some(program.as_os_str()), program.file_name()];
        let is_named = |wanted| names.into_iter().flatten().any(|name| name.as_bytes() == wanted);
        match flags & FILTER {
            _ if flags & ONLY_FOR_SETUID != 0 => false,
            0 => true,
            FILTER_BY_PROGRAM => self.string_named_at(entry + 16).is_some_and(is_named),
            _ => false,
        }
    }

    fn word(&self, at: usize) -> Option<usize> {
        Some(u32::from_le_bytes(*self.0.get(at..)?.first_chunk()?) as usize)
    }

    fn string_named_at(&self, at: usize) -> Option<&[u8]> {
        CStr::from_bytes_until_nul(self.0.get(self.word(at)?..)?).ok().map(CStr::to_bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A cache with no libraries, and one tunable with these flags and this filter.
    fn cache(flags: usize, filter: &str) -> Vec<u8> {
        let header = [0, 0, 0, 48, 0, 0, 0];
        let sections = [EXTENSION_MAGIC, 1, 2, 0, 72, 48];
        let tunables = [TUNABLES_HEADER[0], TUNABLES_HEADER[1], 1, 0, flags, 0, 0, 0, 120, 0, 0, 0];
        let words = [&header[..], &sections, &tunables].concat();
        let bytes = words.into_iter().flat_map(|word| (word as u32).to_le_bytes());
        MAGIC.iter().copied().chain(bytes).chain(filter.bytes()).chain([0]).collect()
    }

    #[test]
    fn only_an_entry_whose_filters_let_this_program_through_is_in_force() {
        let program = Path::new("/usr/bin/offsetbench");
        for (flags, filter, expected) in [
            (0x11, "", true),
            (ONLY_FOR_SETUID, "", false),
            (FILTER_BY_PROGRAM, "offsetbench", true),
            (FILTER_BY_PROGRAM, "/usr/bin/offsetbench", true),
            (FILTER_BY_PROGRAM, "/opt/offsetbench", false),
            (FILTER_BY_PROGRAM, "postgres", false),
        ] {
            assert_eq!(applies_to(&cache(flags, filter), program), expected, "{flags:#x} {filter}");
        }
    }

    #[test]
    fn a_cache_that_is_cut_short_sets_nothing() {
        let whole = cache(0, "");
        assert!((0..120).all(|length| !applies_to(&whole[..length], Path::new("x"))));
    }
}
