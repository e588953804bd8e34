//! Asks the dynamic loader about the C library that is really loaded.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, OsString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Command, Stdio};
use std::ptr::NonNull;
use std::{env, fs, hint, io, mem};

use offsetbench_report::{Distance, Size};

/// A static build carries a libc of its own, which says nothing about the host's.
const DYNAMIC: bool = !cfg!(target_feature = "crt-static");

pub(crate) const STATIC_BUILD: &str = "this static build cannot reach the host's libc";

/// Looked up in the library itself: a plain call could bind to a preloaded library, to the
/// compiler's own copy, or to an old symbol version.
pub(crate) fn libc_symbol(name: &CStr) -> Option<NonNull<c_void>> {
    if !DYNAMIC {
        return None;
    }
    // SAFETY: both names end in NUL. `RTLD_NOLOAD` runs no code, and libc is never unloaded.
    unsafe {
        let library =
            NonNull::new(libc::dlopen(c"libc.so.6".as_ptr(), libc::RTLD_NOW | libc::RTLD_NOLOAD))?;
        NonNull::new(libc::dlsym(library.as_ptr(), name.as_ptr()))
    }
}

/// Such as `2.36`; `None` unless the library is glibc.
pub(crate) fn libc_version() -> Option<String> {
    let address = libc_symbol(c"gnu_get_libc_version")?;
    // SAFETY: that function takes nothing and returns a static string.
    let version = unsafe {
        CStr::from_ptr(mem::transmute::<*mut c_void, extern "C" fn() -> *const c_char>(
            address.as_ptr(),
        )())
    };
    Some(version.to_string_lossy().into_owned())
}

/// The file that defines `name`: the library's or its loader's.
pub(crate) fn file_of(name: &CStr) -> Option<PathBuf> {
    let address = libc_symbol(name)?;
    // SAFETY: zeros are a valid `Dl_info`, and on success its name is a C string that stays.
    let name = unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        let found = libc::dladdr(address.as_ptr(), &mut info) != 0 && !info.dli_fname.is_null();
        found.then(|| CStr::from_ptr(info.dli_fname))?
    };
    fs::canonicalize(OsStr::from_bytes(name.to_bytes())).ok()
}

/// What the loader prints for `option`, with `variable` set if one is given.
pub(crate) fn listing(option: &str, variable: Option<(&str, OsString)>) -> Option<String> {
    let mut loader = Command::new(file_of(c"__tls_get_addr")?);
    let output = loader.arg(option).envs(variable).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Where in its page the host's `malloc` starts a buffer of this size.
pub(crate) fn malloc_offset(size: Size) -> Option<Distance> {
    // SAFETY: the block is freed once, untouched.
    let address = DYNAMIC.then(|| unsafe {
        let block = hint::black_box(libc::malloc(size.bytes()));
        libc::free(block);
        block.addr()
    })?;
    (address != 0).then(|| Distance::wrapping(address as i64))
}

/// Starts this program again with the same C library. The kernel's link to the executable still
/// leads to the running program after an update has replaced its file.
pub(crate) fn this_program() -> io::Result<Command> {
    let mut command = Command::new("/proc/self/exe");
    command.arg0("offsetbench").args(loader_arguments()?);
    Ok(command)
}

/// The variable for a child that is to have `setting` as a user would give it: after the tunables
/// that are in force.
pub(crate) fn tunables_with(setting: &str) -> (&'static str, OsString) {
    const NAME: &str = "GLIBC_TUNABLES";
    let mut list = env::var_os(NAME).unwrap_or_default();
    if !list.is_empty() {
        list.push(":");
    }
    list.push(setting);
    (NAME, list)
}

/// A path from which another loader can load this program.
pub(crate) fn this_program_file() -> io::Result<OsString> {
    let running = || format!("/proc/{}/exe", process::id()).into();
    Ok(loader_arguments()?.pop().unwrap_or_else(running))
}

/// Run as `ld.so --library-path DIR offsetbench`, the executable is the loader, and only the
/// kernel's copy of the command line still has its arguments. The last of them is this program.
fn loader_arguments() -> io::Result<Vec<OsString>> {
    let line = fs::read("/proc/self/cmdline")?;
    let words: Vec<_> =
        line.strip_suffix(b"\0").unwrap_or(&line).split(|&byte| byte == 0).collect();
    let count = words.len().saturating_sub(env::args_os().count());
    Ok(words.iter().skip(1).take(count).map(|word| OsStr::from_bytes(word).to_owned()).collect())
}

/// valgrind always preloads its core library.
pub(crate) fn is_under_valgrind() -> bool {
    env::var("LD_PRELOAD").is_ok_and(|libraries| libraries.contains("/vgpreload_"))
}
