//! Walks a stack by the unwind tables of its code, so no frame pointer is needed.

use std::collections::HashMap;
use std::os::unix::fs::FileExt;

use framehop::x86_64::{CacheX86_64, UnwindRegsX86_64, UnwinderX86_64};
use framehop::{ExplicitModuleSectionInfo, FrameAddress, Module, Unwinder as _};
use libc::pid_t;

use super::code_map::{CodeMap, Mapping};
use super::go::GoTable;
use super::location::{Caller, CodeLocation, Linkage, Symbolized};
use super::naming;
use super::object_file::{self, Elf, ObjectFile};
use super::perf_map::PerfMap;
use super::top::StackTop;

const DEEPEST: usize = 64;
/// Code in any further files, or generated in any further processes, gets no names.
const MOST_OBJECTS: usize = 1024;
const MOST_PERF_MAPS: usize = 256;
/// Each object gets a slot of this size in one made-up address space. So all processes share its
/// tables, wherever they have loaded it.
const SLOT: u64 = 1 << 32;
const WORD: u64 = 8;

pub(crate) struct Unwinder {
    objects: Vec<ObjectFile>,
    by_identity: HashMap<((u32, u32), u64), usize>,
    /// The objects whose tables were looked for, with Go's where they have one.
    loaded: HashMap<usize, Option<GoTable>>,
    perf_maps: Vec<PerfMap>,
    tables: UnwinderX86_64<Vec<u8>>,
    cache: CacheX86_64,
    /// The most bytes of one object's debug information, and of all unwind tables together.
    budget: u64,
    spent: u64,
}

impl Default for Unwinder {
    fn default() -> Self {
        Self::within(1 << 30)
    }
}

impl Unwinder {
    pub(crate) fn within(budget: u64) -> Self {
        Self {
            objects: Vec::new(),
            by_identity: HashMap::new(),
            loaded: HashMap::new(),
            perf_maps: Vec::new(),
            tables: UnwinderX86_64::new(),
            cache: CacheX86_64::new(),
            budget,
            spent: 0,
        }
    }

    pub(crate) fn caller(&mut self, tid: pid_t, top: &StackTop, code: &mut CodeMap) -> Caller {
        let mut registers = UnwindRegsX86_64::new(top.address, top.rsp, top.rbp);
        let mut stack = Vec::new();
        let mut next = Some(top.address);
        while let Some(address) = next.filter(|_| stack.len() < DEEPEST) {
            let Some(location) = self.locate(tid, address, code) else { break };
            let returns_to = match self.frame_size(location, code) {
                Some(size) => leave_frame(size, &mut registers, top),
                None => self.unwind(location, stack.is_empty(), &mut registers, top),
            };
            stack.push(location);
            // The call is the instruction before the return address, and may end its function.
            next = returns_to.and_then(|returns_to| returns_to.checked_sub(1));
        }
        let object = code.c_library().and_then(|mapping| self.object(tid, mapping));
        Caller { stack, linkage: object.map(|object| Linkage { object }) }
    }

    /// Reads code from its file, for a process that has ended or whose memory may not be read.
    pub(crate) fn read_code(
        &mut self,
        tid: pid_t,
        code: &mut CodeMap,
        address: u64,
        bytes: &mut [u8],
    ) -> Option<usize> {
        let mapping = code.find(tid, address)?;
        let object = self.object(tid, mapping)?;
        self.objects[object].file.as_ref()?.read_at(bytes, mapping.offset_of(address)).ok()
    }

    /// This ends the walking, so that its tables make room for the debug information.
    pub(crate) fn into_names<'a>(self, callers: impl Iterator<Item = &'a Caller>) -> Symbolized {
        let Self { objects, perf_maps, budget, tables, loaded, .. } = self;
        drop((tables, loaded));
        naming::names(&callers.collect::<Vec<_>>(), &objects, &perf_maps, budget)
    }

    /// For the code that has neither unwind tables nor a frame pointer in every function.
    fn frame_size(&mut self, location: CodeLocation, code: &CodeMap) -> Option<u64> {
        match location {
            CodeLocation::InObject { object, offset } => {
                self.load_tables(object);
                self.loaded.get(&object)?.as_ref()?.frame_size(offset)
            }
            // Python's stubs, which give each function an address of its own, push one word.
            CodeLocation::Generated { .. } => code.is_python().then_some(WORD),
            CodeLocation::Unknown => None,
        }
    }

    fn unwind(
        &mut self,
        location: CodeLocation,
        is_innermost: bool,
        registers: &mut UnwindRegsX86_64,
        top: &StackTop,
    ) -> Option<u64> {
        let address = slot_address(location);
        let frame = match is_innermost {
            true => FrameAddress::from_instruction_pointer(address),
            false => FrameAddress::from_return_address(address + 1)?,
        };
        let mut read = |address| top.word(address).ok_or(());
        self.tables.unwind_frame(frame, registers, &mut self.cache, &mut read).ok()?
    }

    fn locate(&mut self, tid: pid_t, address: u64, code: &mut CodeMap) -> Option<CodeLocation> {
        let pid = code.pid;
        let mapping = code.find(tid, address)?;
        let location = if mapping.has_file() {
            self.object(tid, mapping).map(|object| {
                let offset = self.objects[object].address_of(mapping.offset_of(address));
                CodeLocation::InObject { object, offset }
            })
        } else {
            self.perf_map(tid, pid).map(|perf_map| CodeLocation::Generated { perf_map, address })
        };
        Some(location.unwrap_or(CodeLocation::Unknown))
    }

    fn object(&mut self, tid: pid_t, mapping: &Mapping) -> Option<usize> {
        let identity = (mapping.device, mapping.inode);
        if let Some(&known) = self.by_identity.get(&identity) {
            return Some(known);
        }
        if !mapping.has_file() || self.objects.len() == MOST_OBJECTS {
            return None;
        }
        self.by_identity.insert(identity, self.objects.len());
        self.objects.push(ObjectFile::open(tid, mapping));
        Some(self.objects.len() - 1)
    }

    fn perf_map(&mut self, tid: pid_t, pid: pid_t) -> Option<usize> {
        let known = self.perf_maps.iter().position(|map| map.pid == pid);
        if known.is_some() || self.perf_maps.len() == MOST_PERF_MAPS {
            return known;
        }
        self.perf_maps.push(PerfMap::of(tid, pid));
        Some(self.perf_maps.len() - 1)
    }

    fn load_tables(&mut self, object: usize) {
        if self.loaded.contains_key(&object) {
            return;
        }
        let read = |elf: &Elf<'_>| {
            let bytes = object_file::size_of_sections(elf, |name| {
                TABLES.iter().any(|it| name.ends_with(it))
            });
            (self.spent + bytes <= self.budget).then(|| (bytes, sections(elf), GoTable::of(elf)))
        };
        let file = self.objects[object].file.as_ref();
        let Some((bytes, sections, go)) = file.and_then(|file| object_file::with_elf(file, read)?)
        else {
            self.loaded.insert(object, None);
            return;
        };
        self.spent += bytes;
        self.loaded.insert(object, go);
        let start = slot_address(CodeLocation::InObject { object, offset: 0 });
        self.tables.add_module(Module::new(String::new(), start..start + SLOT, start, sections));
    }
}

/// The sections that stay in memory while stacks are walked.
const TABLES: [&str; 4] = [".eh_frame", ".eh_frame_hdr", ".debug_frame", ".gopclntab"];

/// Gives the return address, which lies `size` bytes up the stack.
fn leave_frame(size: u64, registers: &mut UnwindRegsX86_64, top: &StackTop) -> Option<u64> {
    let return_slot = registers.sp().checked_add(size)?;
    if registers.bp().wrapping_add(WORD) == return_slot {
        registers.set_bp(top.word(registers.bp())?);
    }
    let returns_to = top.word(return_slot)?;
    registers.set_sp(return_slot + WORD);
    Some(returns_to)
}

/// The first slot stays empty. There, the unwinder falls back on frame pointers.
fn slot_address(location: CodeLocation) -> u64 {
    match location {
        CodeLocation::InObject { object, offset } if offset < SLOT => {
            (object as u64 + 1) * SLOT + offset
        }
        _ => 1,
    }
}

fn sections(elf: &Elf<'_>) -> ExplicitModuleSectionInfo<Vec<u8>> {
    let addresses = |name| object_file::section_addresses(elf, name);
    let bytes = |name| object_file::section_bytes(elf, name);
    ExplicitModuleSectionInfo {
        text_svma: addresses(".text"),
        got_svma: addresses(".got"),
        eh_frame_svma: addresses(".eh_frame"),
        eh_frame: bytes(".eh_frame"),
        eh_frame_hdr_svma: addresses(".eh_frame_hdr"),
        eh_frame_hdr: bytes(".eh_frame_hdr"),
        debug_frame: bytes(".debug_frame"),
        ..ExplicitModuleSectionInfo::default()
    }
}
