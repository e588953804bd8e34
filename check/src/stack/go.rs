//! Go's own table of functions, which `-s -w` leaves in place. This is its form from Go 1.18 on.

use object::Object;

use super::frame::Frame;
use super::object_file::{Elf, section_addresses, section_bytes};

/// How the table begins on x86-64, in Go 1.18 and from Go 1.20. The two differ only in fields that
/// are not read here.
const FIRST_WORDS: [u64; 2] = [0x0801_0000_ffff_fff0, 0x0801_0000_ffff_fff1];
/// Where a function's record has each field.
const NAME: usize = 4;
const FRAME_SIZES: usize = 16;
const FILES: usize = 20;
const LINES: usize = 24;
const UNIT: usize = 32;
/// Which word of the runtime's `moduledata` holds the start of the Go code.
const TEXT_IN_MODULE: usize = 22;

pub(super) struct GoTable {
    bytes: Vec<u8>,
    functions: usize,
    /// The address that functions' offsets count from.
    text: u64,
    /// Where each part starts in `bytes`.
    names: usize,
    units: usize,
    file_names: usize,
    values: usize,
    index: usize,
}

/// An address within a function.
struct InFunction {
    record: usize,
    from_entry: u64,
}

impl GoTable {
    pub(super) fn of(elf: &Elf<'_>) -> Option<Self> {
        let (address, bytes) = table(elf)?;
        let (words, _) = bytes.as_chunks();
        let header = words.first_chunk::<9>()?.map(u64::from_le_bytes);
        let [_, functions, _, text, names, units, file_names, values, index] =
            header.map(|word| word as usize);
        // The field is 0 from Go 1.26, and in some position-independent programs before that.
        let text = if text == 0 { text_of_module(elf, address)? } else { text as u64 };
        let is_whole = [functions, names, units, file_names, values, index]
            .iter()
            .all(|&at| at <= bytes.len());
        is_whole.then_some(Self { bytes, functions, text, names, units, file_names, values, index })
    }

    pub(super) fn frame(&self, address: u64) -> Option<Frame> {
        let place = self.find(address)?;
        let file = || {
            let in_unit = usize::try_from(self.value(&place, FILES)?).ok()?;
            let unit = self.number(place.record + UNIT)?;
            self.text_at(self.file_names + self.number(self.units + 4 * (unit + in_unit))?)
        };
        Some(Frame {
            function: self.text_at(self.names + self.number(place.record + NAME)?),
            file: file(),
            line: self.value(&place, LINES).and_then(|line| line.try_into().ok()),
            ..Frame::default()
        })
    }

    /// How far the return address lies above the stack pointer.
    pub(super) fn frame_size(&self, address: u64) -> Option<u64> {
        self.value(&self.find(address)?, FRAME_SIZES)?.try_into().ok()
    }

    /// The index pairs each function's entry with its record, and ends with the end of the code.
    fn find(&self, address: u64) -> Option<InFunction> {
        let offset = address.checked_sub(self.text)?;
        let (pairs, _) = self.bytes[self.index..].as_chunks::<8>();
        let entry = |pair: &[u8; 8]| u64::from_le_bytes(*pair) & u64::from(u32::MAX);
        let next = pairs.get(..=self.functions)?.partition_point(|pair| entry(pair) <= offset);
        let pair = pairs[..self.functions].get(next.checked_sub(1)?)?;
        let record = self.index + (u64::from_le_bytes(*pair) >> 32) as usize;
        Some(InFunction { record, from_entry: offset - entry(pair) })
    }

    /// A value that changes along a function: pairs of a change, and of how far it then holds.
    fn value(&self, place: &InFunction, field: usize) -> Option<i64> {
        let start = self.number(place.record + field).filter(|&start| start != 0)?;
        let mut bytes = self.bytes.get(self.values + start..)?.iter().copied();
        let (mut value, mut end) = (-1, 0);
        while end <= place.from_entry {
            // A change of zero ends the list, except at its start.
            let change = varint(&mut bytes).filter(|&change| change != 0 || end == 0)?;
            value += i64::from(change >> 1) ^ -i64::from(change & 1);
            end += u64::from(varint(&mut bytes)?);
        }
        Some(value)
    }

    fn number(&self, at: usize) -> Option<usize> {
        Some(u32::from_le_bytes(*self.bytes.get(at..)?.first_chunk()?) as usize)
    }

    fn text_at(&self, at: usize) -> Option<String> {
        let text = std::ffi::CStr::from_bytes_until_nul(self.bytes.get(at..)?).ok()?;
        Some(text.to_string_lossy().into_owned())
    }
}

/// The address of the table, and the bytes from there on. A C linker may have merged its section
/// with others.
fn table(elf: &Elf<'_>) -> Option<(u64, Vec<u8>)> {
    elf.section_by_name(".go.buildinfo")?;
    let (start, mut bytes) =
        section(elf, &[".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro"])?;
    let (words, _) = bytes.as_chunks();
    let word = words.iter().position(|&word| FIRST_WORDS.contains(&u64::from_le_bytes(word)))?;
    Some((start + 8 * word as u64, bytes.split_off(8 * word)))
}

/// The address and the bytes of the first of these sections that the file has.
fn section(elf: &Elf<'_>, names: &[&str]) -> Option<(u64, Vec<u8>)> {
    names
        .iter()
        .find_map(|name| Some((section_addresses(elf, name)?.start, section_bytes(elf, name)?)))
}

/// Where the Go code starts. A C linker puts other code before it, so `.text` does not tell. The
/// runtime's `moduledata` does, and is known by its first word, which points to the table.
fn text_of_module(elf: &Elf<'_>, table: u64) -> Option<u64> {
    let (start, bytes) = section(elf, &[".go.module", ".noptrdata"])?;
    let mut words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
    // In a position-independent program, the loader fills in the addresses.
    for (address, relocation) in elf.dynamic_relocations().into_iter().flatten() {
        if let Some(word) = words.get_mut(address.wrapping_sub(start) as usize / 8) {
            *word = relocation.addend() as u64;
        }
    }
    let module = words.iter().position(|&word| word == table)?;
    words.get(module + TEXT_IN_MODULE).copied()
}

fn varint(bytes: &mut impl Iterator<Item = u8>) -> Option<u32> {
    let mut number = 0;
    for (shift, byte) in (0..u32::BITS).step_by(7).zip(bytes) {
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}
