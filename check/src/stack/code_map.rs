//! Where a process has its code.

use std::ops::Range;

use libc::pid_t;

use super::frame::Runtime;
use crate::procfs;

#[derive(Clone)]
pub(crate) struct CodeMap {
    pub(super) pid: pid_t,
    /// In order of address.
    mappings: Vec<Mapping>,
    /// perf tells of each new mapping. Those from before the sampling are read from `/proc`, once.
    is_complete: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mapping {
    pub(crate) addresses: Range<u64>,
    pub(crate) file_offset: u64,
    /// The major and the minor number.
    pub(crate) device: (u32, u32),
    pub(crate) inode: u64,
    /// As the process sees it. Not a path where there is no file.
    pub(crate) path: String,
}

impl CodeMap {
    /// One that is complete from the start belongs to a program that has just been loaded.
    pub(crate) fn new(pid: pid_t, is_complete: bool) -> Self {
        Self { pid, mappings: Vec::new(), is_complete }
    }

    pub(crate) fn inherited_by(&self, pid: pid_t) -> Self {
        Self { pid, ..self.clone() }
    }

    /// For when some news of mappings was lost.
    pub(crate) fn doubt(&mut self) {
        self.is_complete = false;
    }

    /// Replaces whatever it overlaps.
    pub(crate) fn add(&mut self, new: Mapping) {
        let Range { start, end } = new.addresses;
        let first = self.mappings.partition_point(|old| old.addresses.end <= start);
        let last = self.mappings.partition_point(|old| old.addresses.start < end).max(first);
        let overlapped = &self.mappings[first..last];
        let below = overlapped.first().and_then(|old| old.part(old.addresses.start..start));
        let above = overlapped.last().and_then(|old| old.part(end..old.addresses.end));
        self.mappings.splice(first..last, [below, Some(new), above].into_iter().flatten());
    }

    pub(super) fn find(&mut self, tid: pid_t, address: u64) -> Option<&Mapping> {
        if !self.is_complete {
            self.read(tid);
        }
        self.position(address).map(|index| &self.mappings[index])
    }

    /// The dynamic loader, or else the program, which may have a C library linked in.
    pub(super) fn c_library(&self) -> Option<&Mapping> {
        let mut files = self.mappings.iter().filter(|mapping| mapping.has_file());
        let loader = files.clone().find(|mapping| is_loader(mapping.file_name()));
        loader.or_else(|| files.next())
    }

    pub(super) fn is_python(&self) -> bool {
        let mut runtimes = self.mappings.iter().map(|it| Runtime::of_object(it.file_name()));
        runtimes.any(|runtime| runtime == Some(Runtime::Python))
    }

    fn read(&mut self, tid: pid_t) {
        let maps = procfs::read(tid, "maps").unwrap_or_default();
        // Of a process that has ended, what was known is still the best there is.
        if !maps.is_empty() {
            self.mappings = maps.lines().filter_map(Mapping::of_code).collect();
        }
        self.is_complete = true;
    }

    fn position(&self, address: u64) -> Option<usize> {
        let index = self.mappings.partition_point(|mapping| mapping.addresses.end <= address);
        self.mappings.get(index)?.addresses.contains(&address).then_some(index)
    }
}

impl Mapping {
    /// From a line of `/proc/PID/maps`, if that is executable. procfs-core's parser will not do: it
    /// panics on a file named `/SYSV`, which any container could map.
    fn of_code(line: &str) -> Option<Self> {
        let mut fields = line.splitn(6, ' ');
        let mut next = || fields.next();
        let hex = |digits| u64::from_str_radix(digits, 16).ok();
        let (start, end) = next()?.split_once('-')?;
        next().filter(|permissions| permissions.contains('x'))?;
        let file_offset = hex(next()?)?;
        let (major, minor) = next()?.split_once(':')?;
        Some(Self {
            addresses: hex(start)?..hex(end)?,
            file_offset,
            device: (hex(major)? as u32, hex(minor)? as u32),
            inode: next()?.parse().ok()?,
            path: next().unwrap_or_default().trim_start().to_owned(),
        })
    }

    fn part(&self, addresses: Range<u64>) -> Option<Self> {
        let file_offset = self.offset_of(addresses.start);
        (!addresses.is_empty()).then(|| Self { addresses, file_offset, ..self.clone() })
    }

    pub(super) fn offset_of(&self, address: u64) -> u64 {
        self.file_offset.wrapping_add(address - self.addresses.start)
    }

    pub(super) fn has_file(&self) -> bool {
        self.inode != 0 && !self.path.starts_with("/memfd:")
    }

    pub(super) fn file_name(&self) -> &str {
        let path = self.path.strip_suffix(" (deleted)").unwrap_or(&self.path);
        path.rsplit('/').next().unwrap_or(path)
    }
}

/// musl's loader is its C library too, and outside Alpine its file is `libc.so`.
pub(super) fn is_loader(file_name: &str) -> bool {
    ["ld-linux", "ld-2.", "ld-musl"].iter().any(|start| file_name.starts_with(start))
        || file_name == "libc.so"
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE: &str = "7f00-8f00 r-xp 00026000 fe:00 91      /my libs/libc-2.28.so (deleted)";

    #[test]
    fn a_path_keeps_its_spaces_and_an_upgraded_library_its_name() {
        let mapping = Mapping::of_code(LINE).unwrap();
        assert_eq!((&mapping.addresses, mapping.file_offset), (&(0x7f00..0x8f00), 0x26000));
        assert_eq!(mapping.path, "/my libs/libc-2.28.so (deleted)");
        assert_eq!(mapping.file_name(), "libc-2.28.so");
        assert_eq!(Mapping::of_code(&LINE.replace("r-xp", "rw-p")), None);
    }

    #[test]
    fn a_new_mapping_replaces_just_what_it_overlaps() {
        let old = Mapping::of_code(LINE).unwrap();
        let mut code = CodeMap::new(0, true);
        code.add(old.clone());
        code.add(Mapping { addresses: 0x8000..0x8100, file_offset: 0, inode: 7, ..old });
        let mut found = |at| code.find(0, at).map(|mapping| (mapping.inode, mapping.offset_of(at)));
        assert_eq!(
            [0x7eff, 0x7fff, 0x8000, 0x8100, 0x8f00].map(&mut found),
            [None, Some((91, 0x260ff)), Some((7, 0)), Some((91, 0x26200)), None]
        );
    }
}
