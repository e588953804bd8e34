//! Gives names to the locations of some callers, reading each file once.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::c_library::{CLibrary, is_in_memcpy};
use super::frame::Frame;
use super::location::{Caller, CodeLocation, Linkage, Symbolized};
use super::object_file::ObjectFile;
use super::perf_map::PerfMap;
use super::symbols;

/// `budget` is the most bytes of one object's debug information to read.
pub(super) fn names(
    callers: &[&Caller],
    objects: &[ObjectFile],
    perf_maps: &[PerfMap],
    budget: u64,
) -> Symbolized {
    let mut names = Symbolized::default();
    let mut offsets: HashMap<usize, BTreeSet<u64>> = HashMap::new();
    let mut addresses = offsets.clone();
    for &location in callers.iter().flat_map(|caller| &caller.stack) {
        match location {
            CodeLocation::InObject { object, offset } => {
                offsets.entry(object).or_default().insert(offset);
            }
            CodeLocation::Generated { perf_map, address } => {
                addresses.entry(perf_map).or_default().insert(address);
            }
            CodeLocation::Unknown => {}
        }
        names.frames.entry(location).or_insert_with(|| vec![Frame::default()]);
    }
    for (object, offsets) in offsets {
        for (offset, frames) in symbols::frames(&objects[object], &offsets, budget) {
            names.frames.insert(CodeLocation::InObject { object, offset }, frames);
        }
    }
    for (perf_map, addresses) in addresses {
        for (address, frame) in perf_maps[perf_map].frames(&addresses) {
            names.frames.insert(CodeLocation::Generated { perf_map, address }, vec![frame]);
        }
    }
    let linkages: HashSet<_> = callers.iter().filter_map(|caller| caller.linkage).collect();
    let library = |linkage: Linkage| Some((linkage, CLibrary::of(&objects[linkage.object])?));
    names.libraries = linkages.into_iter().filter_map(library).collect();
    for &innermost in callers.iter().filter_map(|caller| caller.stack.first()) {
        name_stripped_memcpy(innermost, objects, &mut names);
    }
    names
}

fn name_stripped_memcpy(location: CodeLocation, objects: &[ObjectFile], names: &mut Symbolized) {
    if let CodeLocation::InObject { object, offset } = location
        && let Some(CLibrary::Glibc(_)) = names.libraries.get(&Linkage { object })
        && let Some(frame) = names.frames.get_mut(&location).and_then(|frames| frames.first_mut())
        && frame.function.is_none()
        && is_in_memcpy(&objects[object], offset)
    {
        frame.function = Some("memmove".into());
    }
}
