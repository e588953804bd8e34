//! A program or library that a sampled process has loaded.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use libc::pid_t;
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSegment, ReadCache};

use super::code_map::Mapping;
use crate::procfs;

/// A larger section is left unread, which costs the lines or the callers that it describes.
const LARGEST_SECTION: u64 = 512 << 20;

/// Reads only the parts that are asked for.
pub(super) type Elf<'a> = ElfFile64<'a, LittleEndian, &'a ReadCache<&'a File>>;

pub(super) struct ObjectFile {
    pub(super) name: String,
    pub(super) path: PathBuf,
    /// Kept open, because the file may be gone by the time that names are looked up.
    pub(super) file: Option<File>,
    /// The process's root folder, which may be a container's, for the same reason.
    pub(super) root: Option<File>,
    segments: Vec<Segment>,
}

struct Segment {
    in_file: Range<u64>,
    address: u64,
}

impl ObjectFile {
    pub(super) fn open(tid: pid_t, mapping: &Mapping) -> Self {
        // `root` leads into the process's container. `map_files` also has deleted files, but only
        // for root, and `exe` has the program itself for anyone.
        let Range { start, end } = mapping.addresses;
        let exe = procfs::path(tid, "exe");
        let is_exe = exe.read_link().is_ok_and(|path| path == Path::new(&mapping.path));
        let is_the_one = |file: &File| file.metadata().is_ok_and(|it| it.ino() == mapping.inode);
        let file = open_regular(&procfs::path(tid, &format!("root{}", mapping.path)))
            .or_else(|| open_regular(&procfs::path(tid, &format!("map_files/{start:x}-{end:x}"))))
            .or_else(|| open_regular(&exe).filter(|_| is_exe))
            // The process has ended, or may not be looked into.
            .or_else(|| open_regular(Path::new(&mapping.path)).filter(is_the_one));
        let root = File::open(procfs::path(tid, "root")).ok();
        let segments = file.as_ref().and_then(|file| with_elf(file, segments)).unwrap_or_default();
        let (name, path) = (mapping.file_name().to_owned(), PathBuf::from(&mapping.path));
        Self { name, path, file, root, segments }
    }

    pub(super) fn code_at(&self, address: u64, len: usize) -> Option<Vec<u8>> {
        let file_offset = self.segments.iter().find_map(|segment| {
            let offset =
                address.checked_sub(segment.address)?.checked_add(segment.in_file.start)?;
            segment.in_file.contains(&offset).then_some(offset)
        })?;
        let mut bytes = vec![0; len];
        let len = self.file.as_ref()?.read_at(&mut bytes, file_offset).ok()?;
        bytes.truncate(len);
        Some(bytes)
    }

    /// The address that the file's own tables use for this place in it.
    pub(super) fn address_of(&self, file_offset: u64) -> u64 {
        match self.segments.iter().find(|segment| segment.in_file.contains(&file_offset)) {
            Some(segment) => segment.address.wrapping_add(file_offset - segment.in_file.start),
            None => file_offset,
        }
    }
}

fn segments(elf: &Elf<'_>) -> Vec<Segment> {
    let segments = elf.segments().map(|segment| {
        let (start, len) = segment.file_range();
        Segment { in_file: start..start.saturating_add(len), address: segment.address() }
    });
    segments.collect()
}

/// Opening a device or a named pipe could block, or do something.
pub(super) fn open_regular(path: &Path) -> Option<File> {
    path.is_file().then(|| File::open(path).ok())?
}

pub(super) fn with_elf<T>(file: &File, read: impl FnOnce(&Elf<'_>) -> T) -> Option<T> {
    let cache = ReadCache::new(file);
    Elf::parse(&cache).ok().map(|elf| read(&elf))
}

pub(super) fn section_addresses(elf: &Elf<'_>, name: &str) -> Option<Range<u64>> {
    let section = elf.section_by_name(name)?;
    Some(section.address()..section.address().checked_add(section.size())?)
}

/// Once they are decompressed.
pub(super) fn size_of_sections(elf: &Elf<'_>, is_wanted: impl Fn(&str) -> bool) -> u64 {
    let wanted = elf.sections().filter(|section| section.name().is_ok_and(&is_wanted));
    let sizes = wanted.filter_map(|section| section.compressed_file_range().ok());
    sizes.map(|range| range.uncompressed_size).fold(0, u64::saturating_add)
}

pub(super) fn section_bytes(elf: &Elf<'_>, name: &str) -> Option<Vec<u8>> {
    let section = elf.section_by_name(name)?;
    let stored = section.compressed_file_range().ok()?;
    if stored.uncompressed_size.max(stored.compressed_size) > LARGEST_SECTION {
        return None;
    }
    section.uncompressed_data().ok().map(std::borrow::Cow::into_owned)
}
