//! Function names from symbol tables, and files and lines from debug information.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::PathBuf;

use addr2line::gimli::{self, DwarfSections, EndianSlice, LittleEndian, SectionId};
use object::{Object, ObjectSymbol, SymbolKind};

use super::frame::Frame;
use super::go::GoTable;
use super::object_file::{
    Elf, ObjectFile, open_regular, section_bytes, size_of_sections, with_elf,
};

const DEBUG_FOLDER: &str = "/usr/lib/debug";

type Context<'a> = addr2line::Context<EndianSlice<'a, LittleEndian>>;

/// The frames at each of these offsets, the innermost first. Tables of more than `budget` bytes are
/// left unread.
pub(super) fn frames(
    object: &ObjectFile,
    offsets: &BTreeSet<u64>,
    budget: u64,
) -> HashMap<u64, Vec<Frame>> {
    let id = object.file.as_ref().and_then(|file| with_elf(file, build_id)?);
    let separate = debug_file(object, id.as_deref());
    let mut symbols = HashMap::new();
    let mut found = HashMap::new();
    for file in object.file.iter().chain(&separate) {
        with_elf(file, |elf| {
            add_symbols(elf, offsets, &mut symbols);
            let is_debug = |name: &str| name.starts_with(".debug_") || name.ends_with(".gopclntab");
            if size_of_sections(elf, is_debug) <= budget {
                add_go_frames(elf, offsets, &mut found);
                add_debug_frames(elf, offsets, &mut found).ok();
            }
        });
    }
    for &offset in offsets {
        let frames: &mut Vec<Frame> = found.entry(offset).or_default();
        if frames.is_empty() {
            frames.push(Frame::default());
        }
        // glibc's debug information has internal names such as `__GI___libc_read`, twice over.
        frames.dedup_by(|outer, inner| outer.function == inner.function);
        if let Some(outermost) = frames.last_mut()
            && outermost.function.as_ref().is_none_or(|name| name.starts_with("__"))
            && let Some(symbol) = symbols.remove(&offset)
        {
            outermost.function = Some(symbol);
        }
        for frame in frames {
            frame.object = Some(object.name.clone());
            if frame.line.is_none() {
                (frame.offset, frame.build_id) = (Some(offset), id.clone());
            }
        }
    }
    found
}

/// Only a symbol that spans an offset names it. In stripped code, the nearest would mislead.
fn add_symbols(elf: &Elf<'_>, offsets: &BTreeSet<u64>, names: &mut HashMap<u64, String>) {
    let all = elf.dynamic_symbols().chain(elf.symbols());
    for symbol in all.filter(|symbol| symbol.kind() == SymbolKind::Text) {
        let span = symbol.address()..symbol.address().saturating_add(symbol.size());
        for &offset in offsets.range(span) {
            let Ok(name) = symbol.name_bytes() else { continue };
            let name = addr2line::demangle_auto(String::from_utf8_lossy(name), None).into_owned();
            // Of several names for one function, the shortest is the public one: `read`, `__read`.
            if names.get(&offset).is_none_or(|known| name.len() < known.len()) {
                names.insert(offset, name);
            }
        }
    }
}

fn add_go_frames(elf: &Elf<'_>, offsets: &BTreeSet<u64>, found: &mut HashMap<u64, Vec<Frame>>) {
    let Some(table) = GoTable::of(elf) else { return };
    found.extend(offsets.iter().filter_map(|&offset| Some((offset, vec![table.frame(offset)?]))));
}

fn add_debug_frames(
    elf: &Elf<'_>,
    offsets: &BTreeSet<u64>,
    found: &mut HashMap<u64, Vec<Frame>>,
) -> gimli::Result<()> {
    let sections = DwarfSections::load(|id| match id {
        // These are large, and describe only variables and macros.
        SectionId::DebugLoc | SectionId::DebugLocLists => gimli::Result::Ok(Vec::new()),
        SectionId::DebugMacinfo | SectionId::DebugMacro => Ok(Vec::new()),
        _ => Ok(section_bytes(elf, id.name()).unwrap_or_default()),
    })?;
    let context =
        Context::from_dwarf(sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian)))?;
    for &offset in offsets {
        let frames = debug_frames(&context, offset).unwrap_or_default();
        if !frames.is_empty() {
            found.insert(offset, frames);
        }
    }
    Ok(())
}

fn debug_frames(context: &Context<'_>, offset: u64) -> gimli::Result<Vec<Frame>> {
    let mut inlined = context.find_frames(offset).skip_all_loads()?;
    let mut frames = Vec::new();
    while let Some(frame) = inlined.next()? {
        let function = frame.function.as_ref().and_then(|name| name.demangle().ok());
        let location = frame.location.as_ref();
        frames.push(Frame {
            function: function.map(Cow::into_owned),
            file: location.and_then(|location| location.file).map(str::to_owned),
            line: location.and_then(|location| location.line),
            ..Frame::default()
        });
    }
    Ok(frames)
}

fn build_id(elf: &Elf<'_>) -> Option<String> {
    elf.build_id().ok().flatten().map(hex::encode)
}

/// Debug information that was split off, in the places where gdb looks for it: first under the
/// process's own root, then under ours.
fn debug_file(object: &ObjectFile, id: Option<&str>) -> Option<File> {
    let link = with_elf(object.file.as_ref()?, |elf| {
        let (name, _) = elf.gnu_debuglink().ok()??;
        Some(String::from_utf8_lossy(name).into_owned())
    })?;
    let mut paths = Vec::new();
    if let Some((start, rest)) = id.and_then(|id| id.split_at_checked(2)) {
        paths.push(format!("{DEBUG_FOLDER}/.build-id/{start}/{rest}.debug"));
    }
    if let (Some(link), Some(folder)) = (link, object.path.parent()) {
        let folder = folder.display();
        paths.push(format!("{folder}/{link}"));
        paths.push(format!("{folder}/.debug/{link}"));
        paths.push(format!("{DEBUG_FOLDER}{folder}/{link}"));
    }
    let its_root = object.root.as_ref().map(|root| format!("/proc/self/fd/{}", root.as_raw_fd()));
    let roots = its_root.into_iter().chain([String::new()]);
    let candidates = roots.flat_map(|root| paths.iter().map(move |path| format!("{root}{path}")));
    let mut files = candidates.filter_map(|candidate| open_regular(&PathBuf::from(candidate)));
    files.find(|file| with_elf(file, build_id).is_some_and(|theirs| theirs.as_deref() == id))
}
