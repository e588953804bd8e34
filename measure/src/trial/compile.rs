//! Compiles a side's `.c` or `.S` file into a shared object.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSymbol};
use offsetbench_report::Size;
use offsetbench_report::trial::{Digest, FileName, Function, Side};
use rustix::fs::{MemfdFlags, memfd_create};

use crate::interface::BadOption;

const LARGEST_SOURCE: Size = Size::mib(4);
const MOST_ERROR_LINES: usize = 20;
const OBJECT: &str = "side.so";
/// Without `-fno-builtin`, the compiler would replace a plain loop with a call of libc's function.
/// The linker's flags report a missing symbol now, and let an assembly file load without a note on
/// its stack.
const FLAGS: [&str; 7] = [
    "-O2",
    "-march=native",
    "-fno-builtin",
    "-fPIC",
    "-shared",
    "-Wl,-z,defs",
    "-Wl,-z,noexecstack",
];

pub(super) struct SourceFile {
    name: FileName,
    bytes: Vec<u8>,
}

impl SourceFile {
    pub(super) fn read(path: &Path, name: FileName) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(LARGEST_SOURCE.0 + 1).read_to_end(&mut bytes))
            .map_err(|error| BadOption(error.to_string()))?;
        if bytes.len() > LARGEST_SOURCE.bytes() {
            bail!(BadOption(format!("the file is larger than the limit of {LARGEST_SOURCE}")));
        }
        Ok(Self { name, bytes })
    }

    pub(super) fn side(self) -> Side {
        Side::File { sha256: Digest::sha256_of(&self.bytes), name: self.name }
    }

    /// The file is compiled alone in an empty folder, so that its hash covers all of its code. The
    /// object is returned in memory, since the temporary folder may forbid running programs.
    pub(super) fn compile(&self, function: Function) -> Result<File> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let name = self.name.to_string();
        fs::write(folder.path().join(&name), &self.bytes).context("cannot copy it for cc")?;
        let mut cc = Command::new("cc");
        cc.args(FLAGS).args(["-o", OBJECT, &name]).current_dir(&folder).stdin(Stdio::null());
        let output =
            cc.output().context("compiling it needs a C compiler, and cc did not start")?;
        if !output.status.success() {
            let errors = String::from_utf8_lossy(&output.stderr);
            let errors: Vec<_> = errors.lines().take(MOST_ERROR_LINES).collect();
            bail!("cc could not compile this file on its own:\n{}", errors.join("\n"));
        }
        let object = fs::read(folder.path().join(OBJECT))?;
        ensure_defined(&object, function)?;
        let mut in_memory = File::from(memfd_create("offsetbench", MemfdFlags::CLOEXEC)?);
        in_memory.write_all(&object)?;
        Ok(in_memory)
    }
}

fn ensure_defined(object: &[u8], function: Function) -> Result<()> {
    let object = ElfFile64::<Endianness>::parse(object).context("cc made no x86-64 object")?;
    let symbol_for = |function: Function| format!("trial_{}", function.name());
    let defines = |&function: &Function| {
        let wanted = symbol_for(function);
        object
            .dynamic_symbols()
            .any(|symbol| symbol.name() == Ok(&wanted) && !symbol.is_undefined())
    };
    if defines(&function) {
        return Ok(());
    }
    match Function::ALL.into_iter().find(defines) {
        Some(other) => bail!(BadOption(format!(
            "it defines {}, so use --function {}",
            symbol_for(other),
            other.name()
        ))),
        None => bail!("it defines no global function {}", symbol_for(function)),
    }
}
