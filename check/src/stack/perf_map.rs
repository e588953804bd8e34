//! The names that a runtime gives its generated code, in `/tmp/perf-PID.map`.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::fd::OwnedFd;

use libc::pid_t;
use rustix::fs::{Mode, OFlags, open, openat};

use super::frame::Frame;
use crate::procfs;

/// A longer map is read only this far.
const MOST_BYTES: u64 = 256 << 20;
const LONGEST_LINE: u64 = 64 << 10;

/// Where a process has its map. Java writes it only on its way out, so it is read last.
pub(super) struct PerfMap {
    pub(super) pid: pid_t,
    /// The process's own `/tmp`, which may be a container's.
    folder: Option<OwnedFd>,
    name: String,
}

impl PerfMap {
    pub(super) fn of(tid: pid_t, pid: pid_t) -> Self {
        let as_it_sees_itself = procfs::status(tid).ok().and_then(|it| it.nstgid?.last().copied());
        let folder = |path| open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok();
        Self {
            pid,
            folder: folder(procfs::path(tid, "root/tmp")).or_else(|| folder("/tmp".into())),
            name: format!("perf-{}.map", as_it_sees_itself.unwrap_or(pid)),
        }
    }

    pub(super) fn frames(&self, addresses: &BTreeSet<u64>) -> HashMap<u64, Frame> {
        self.open().map(|file| frames_in(file, addresses)).unwrap_or_default()
    }

    /// Anyone can leave a link or a named pipe in that folder.
    fn open(&self) -> Option<File> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file =
            File::from(openat(self.folder.as_ref()?, &self.name, flags, Mode::empty()).ok()?);
        file.metadata().ok()?.is_file().then_some(file)
    }
}

/// Memory is used again for other code, so the last line that spans an address names it.
fn frames_in(map: impl Read, addresses: &BTreeSet<u64>) -> HashMap<u64, Frame> {
    let mut lines = BufReader::new(map.take(MOST_BYTES));
    let (mut frames, mut line) = (HashMap::new(), Vec::new());
    while lines.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|len| len > 0) {
        if let Some((span, name)) = entry(String::from_utf8_lossy(&line).trim_end()) {
            frames.extend(addresses.range(span).map(|&address| (address, frame(name))));
        }
        line.clear();
    }
    frames
}

fn entry(line: &str) -> Option<(std::ops::Range<u64>, &str)> {
    let mut fields = line.splitn(3, ' ');
    let mut hex = || u64::from_str_radix(fields.next()?.trim_start_matches("0x"), 16).ok();
    let (start, len) = (hex()?, hex()?);
    Some((start..start.checked_add(len)?, fields.next()?))
}

fn frame(name: &str) -> Frame {
    let (function, file, line) = python(name).or_else(|| node(name)).unwrap_or_else(|| {
        // Java's methods start with the type that they return.
        let method = name.split_once(' ').filter(|(result, _)| !result.contains('('));
        let method = method.map(|(_, method)| method).filter(|method| method.ends_with(')'));
        (method.unwrap_or(name), None, None)
    });
    Frame { function: Some(function.into()), file: file.map(Into::into), line, ..Frame::default() }
}

type FunctionAndPlace<'a> = (&'a str, Option<&'a str>, Option<u32>);

/// `py::load:/src/job.py`
fn python(name: &str) -> Option<FunctionAndPlace<'_>> {
    let (function, file) = name.strip_prefix("py::")?.split_once(':')?;
    Some((function, Some(file), None))
}

/// `JS:*load /src/job.js:12:5`, where the mark tells how far it was optimised.
fn node(name: &str) -> Option<FunctionAndPlace<'_>> {
    let kinds = ["JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"];
    let name = kinds.iter().find_map(|kind| name.strip_prefix(kind))?;
    let (function, place) = name.trim_start_matches(['*', '~', '^', '+', '\'']).split_once(' ')?;
    let (file, line) = place.rsplit_once(':')?.0.rsplit_once(':')?;
    Some((
        if function.is_empty() { "(anonymous)" } else { function },
        Some(file),
        line.parse().ok(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runtimes_lines_give_a_function_and_its_source() {
        let map = "10 8 JS:~stale /a.js:1:1\n\
                   10 8 JS:*'load /my src/job.js:12:5\n\
                   no such line\n\
                   20 b py::Job.load:/src/job.py\n\
                   0x0000000000000030 0x0000000000000010 int Read.load(byte[], int)\n\
                   40 10 Interpreter\n\
                   ffffffffffffffff 10 too far";
        let addresses = [0x17, 0x18, 0x20, 0x3f, 0x40];
        let frames = frames_in(map.as_bytes(), &addresses.into());
        let named = addresses.into_iter().filter_map(|address| {
            let frame = frames.get(&address)?;
            Some((address, frame.function.as_deref().unwrap(), frame.file.as_deref(), frame.line))
        });
        assert_eq!(
            named.collect::<Vec<_>>(),
            [
                (0x17, "load", Some("/my src/job.js"), Some(12)),
                (0x20, "Job.load", Some("/src/job.py"), None),
                (0x3f, "Read.load(byte[], int)", None, None),
                (0x40, "Interpreter", None, None),
            ]
        );
    }
}
