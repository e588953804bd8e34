//! Finds the numbers that a text states under labels, as it arrives in bug reports: translated,
//! quoted, re-spaced, coloured, behind timestamps, or as JSON.
//!
//! The fuzzer builds this folder on its own, so it imports nothing else of the server.

mod fields;
mod labels;
mod numbering;
mod plain;
mod stated;

use offsetbench_report::cpu::Signature;

pub(super) use self::numbering::{from_leaf_1, vendor_of_id, vendors_of_family};
pub(super) use self::stated::Partial;
use self::stated::Stated;

/// Enough for the `/proc/cpuinfo` of 512 logical CPUs.
pub(crate) const PASTE_BYTES: usize = 2 << 20;
pub(crate) const PASTE_LINES: usize = 100_000;

#[derive(Default)]
pub(crate) struct Paste {
    /// Without colour codes and invisible characters.
    pub(crate) text: String,
    /// Such a text is not read any further.
    pub(super) has_too_many_lines: bool,
    /// CPUID's vendor string, such as `AuthenticAMD`, if the text has exactly one.
    pub(crate) vendor_id: Option<&'static str>,
    /// The first few whole signatures.
    pub(super) signatures: Vec<Signature>,
    /// What the text states short of a whole signature.
    pub(super) partial: Partial,
}

impl Paste {
    /// `bytes` are UTF-8, or UTF-16 with a byte order mark. This takes time in proportion to
    /// their number.
    pub(crate) fn read(bytes: &[u8]) -> Self {
        let text = plain::plain_text(bytes);
        let count = |ending| text.bytes().filter(|&byte| byte == ending).count();
        if count(b'\n').max(count(b'\r')) > PASTE_LINES {
            return Self { text, has_too_many_lines: true, ..Self::default() };
        }
        let stated = Stated::read(&text);
        Self {
            text,
            has_too_many_lines: false,
            vendor_id: stated.vendor_id,
            signatures: stated.signatures(),
            partial: stated.partial(),
        }
    }
}
