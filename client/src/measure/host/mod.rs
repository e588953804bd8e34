//! Facts about this machine. Whatever cannot be read is `None`, never an error.

mod c_library;
mod cores;
mod cpu;
mod limits;
mod loader;
mod package;
mod scratch;
mod system;

use std::fs;
use std::path::Path;

pub(super) use self::cores::{Cores, pin_thread};
pub(super) use self::cpu::cpu_facts;
pub(super) use self::limits::largest_pair_of_buffers;
pub(super) use self::loader::{libc_symbol, libc_version, malloc_offset, this_program};
pub(super) use self::scratch::{filesystem_type, memory_file, scratch_file};
pub(super) use self::system::system_facts;

fn read(path: impl AsRef<Path>) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).trim().to_owned())
}

/// The value on the first line that is `key`, then `separator`.
fn field<'a>(text: &'a str, key: &str, separator: char) -> Option<&'a str> {
    let mut pairs = text.lines().filter_map(|line| line.split_once(separator));
    pairs.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim())
}
