//! A named place in a stack, and whether it is the user's own code.

use serde::{Deserialize, Serialize};

/// C libraries, language runtimes and interpreters, by the start of their file's name.
const RUNTIME_OBJECTS: &[&str] = &[
    "libc.so",
    "libc-2.",
    "ld-",
    "libpthread",
    "libm.so",
    "libstdc++",
    "libc++",
    "libgcc_s",
    "libstd-",
    "libjemalloc",
    "libjava",
    "libjli",
    "libnio",
    "libnet.",
    "libuv.",
    "libperl",
];
/// Parts of the paths of standard libraries' sources, and of packages that were installed.
const RUNTIME_FILES: &[&str] = &[
    "/rustc/",
    "/rustlib/",
    "/usr/include/",
    "/include/c++/",
    "/sysdeps/",
    "/lib/python3",
    "<frozen ",
    "/node_modules/",
];
/// Starts of the names in standard libraries, and in a static C library.
const RUNTIME_FUNCTIONS: &[&str] =
    &["core::", "std::", "alloc::", "__", "_IO_", "_start", "java.", "jdk.", "sun."];
const C_FUNCTIONS: &[&str] = &[
    "memcpy",
    "memmove",
    "mempcpy",
    "realloc",
    "read",
    "pread",
    "pread64",
    "readv",
    "preadv",
    "write",
    "pwrite",
    "pwrite64",
    "writev",
    "pwritev",
    "recv",
    "recvfrom",
    "recvmsg",
    "send",
    "sendto",
    "sendmsg",
    "fread",
    "fwrite",
    "syscall",
    "start_thread",
    "clone",
    "clone3",
];
/// The first part of the path of each of Go's own packages that is likely to copy.
const GO_PACKAGES: &[&str] = &[
    "archive", "bufio", "bytes", "compress", "crypto", "database", "encoding", "fmt", "hash",
    "image", "internal", "io", "log", "net", "os", "reflect", "runtime", "slices", "strings",
    "sync", "syscall", "testing", "text", "vendor",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    pub function: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The file name of the program or library; absent for generated code.
    pub object: Option<String>,
    /// What `addr2line -e OBJECT` takes. Given only where there is no line.
    pub offset: Option<u64>,
    /// The object's, by which its debug symbols are found. Given with the offset.
    pub build_id: Option<String>,
}

/// One that can name its generated code in a perf map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    Java,
    Node,
    Python,
}

impl Runtime {
    pub(super) fn of_object(name: &str) -> Option<Self> {
        let name = name.strip_prefix("lib").unwrap_or(name);
        let stem = name.split('.').next().unwrap_or(name);
        match stem {
            "jvm" | "java" | "nio" => Some(Self::Java),
            "node" | "nodejs" => Some(Self::Node),
            "python" | "python3" => Some(Self::Python),
            _ => name.contains(".cpython-").then_some(Self::Python),
        }
    }
}

impl Frame {
    pub fn runtime(&self) -> Option<Runtime> {
        Runtime::of_object(self.object.as_deref()?)
    }

    /// Whether it is in Go's runtime or standard library.
    pub(crate) fn is_go(&self) -> bool {
        let has_go_source =
            self.file.as_ref().is_some_and(|file| file.ends_with(".go") || file.ends_with(".s"));
        has_go_source && self.function.as_deref().is_some_and(is_in_gos_library)
    }

    /// False for the frames of C libraries, standard libraries and interpreters.
    pub fn is_own(&self) -> bool {
        let file = self.file.as_deref().unwrap_or_default();
        let function = self.function.as_deref().unwrap_or_default();
        let in_runtime_object = match &self.object {
            Some(object) => object == "perl" || starts_with_any(object, RUNTIME_OBJECTS),
            // A runtime's stubs have no source. A Java method has none either, but has its class.
            None => file.is_empty() && !(function.contains('.') && function.contains('(')),
        };
        let in_runtime_file =
            file.starts_with("node:") || RUNTIME_FILES.iter().any(|part| file.contains(part));
        // Where the source is known, it tells better than the name does.
        let has_runtime_name = match file.rsplit_once('.') {
            Some(_) => self.is_go(),
            None => {
                let name = function.trim_start_matches(['<', '&']);
                C_FUNCTIONS.contains(&name) || starts_with_any(name, RUNTIME_FUNCTIONS)
            }
        };
        !(in_runtime_object || self.runtime().is_some() || in_runtime_file || has_runtime_name)
    }
}

fn is_in_gos_library(function: &str) -> bool {
    function.split(['/', '.']).next().is_some_and(|first| GO_PACKAGES.contains(&first))
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_own((function, file, object): (&str, &str, &str)) -> bool {
        let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let (function, file, object) = (given(function), given(file), given(object));
        Frame { function, file, object, ..Frame::default() }.is_own()
    }

    #[test]
    fn the_users_frames_are_told_from_those_of_each_runtime() {
        let own = [
            ("append", "/src/a.c", "a"),
            ("", "", "redis-server"),
            ("read", "/src/io.c", "nodes"),
            ("vecs::main", "", "vecs"),
            ("main.main", "/src/main.go", "app"),
            ("example.com/net/wire.Load", "example.com/net/wire/load.go", "app"),
            ("Read.load(java.lang.String)", "", ""),
            ("load", "/src/a.js", ""),
            ("__init__", "/src/a.py", ""),
        ];
        let others = [
            ("memmove", "", "libc.so.6"),
            ("__memmove_avx_unaligned_erms", "", "static"),
            ("copy_nonoverlapping<u8>", "/rustc/5980/library/core/src/ptr/mod.rs", "vecs"),
            ("<std::fs::File as std::io::Read>::read", "", "vecs"),
            ("__copy_m<char>", "/usr/include/c++/12/bits/stl_algobase.h", "a"),
            ("os.(*File).Read", "/usr/lib/go/src/os/file.go", "app"),
            ("runtime/internal/syscall.Syscall6", "syscall/asm_linux_amd64.s", "app"),
            ("sun.nio.ch.IOUtil.read(int)", "", ""),
            ("Interpreter", "", ""),
            ("readFileSync", "node:fs", ""),
            ("copyfileobj", "/usr/lib/python3.12/shutil.py", ""),
            ("", "", "_multiarray_umath.cpython-311-x86_64-linux-gnu.so"),
            ("PyByteArray_FromObject", "", "python3.11"),
            ("", "", ""),
        ];
        assert_eq!(own.map(is_own), [true; 9]);
        assert_eq!(others.map(is_own), [false; 14]);
    }
}
