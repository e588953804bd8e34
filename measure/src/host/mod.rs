//! Facts about this machine. Whatever cannot be read is `None`, never an error.

mod affinity;
mod c_library;
mod cores;
mod cpu;
mod limits;
mod loader;
mod package;
mod scratch;
mod system;
mod text_file;
mod tunables_conf;

pub(super) use self::affinity::pin_thread;
pub(super) use self::c_library::build_id_in;
pub(super) use self::cores::ChosenCores;
pub(super) use self::cpu::cpu_facts;
pub(super) use self::limits::largest_pair_of_buffers;
pub(super) use self::loader::{
    STATIC_BUILD, file_of, is_under_valgrind, libc_symbol, libc_version, listing, malloc_offset,
    this_program, this_program_file, tunables_with,
};
pub(super) use self::scratch::{filesystem_type, memory_file, scratch_file};
pub(super) use self::system::{mark_libc_foreign, system_facts};
pub(super) use self::text_file::read;
