//! What `/proc` says about a thread or a process.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::ffi::c_int;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use libc::pid_t;
use procfs_core::process::Schedstat;
pub(super) use procfs_core::process::{Stat, Status};
use procfs_core::{FromRead, ProcessCGroups};

pub(super) const PAGE: u64 = 4096;
/// The unit of the times in `stat`, whatever the kernel's own tick is.
const CLOCK_TICK: Duration = Duration::from_millis(10);

pub(super) fn path(tid: pid_t, name: &str) -> PathBuf {
    format!("/proc/{tid}/{name}").into()
}

/// Names and paths in these files are the program's own, and need not be UTF-8.
pub(super) fn read(tid: pid_t, name: &str) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path(tid, name))?).into_owned())
}

fn parse<T: FromRead>(text: &str) -> io::Result<T> {
    T::from_read(text.as_bytes()).map_err(|_| io::ErrorKind::InvalidData.into())
}

pub(super) fn status(tid: pid_t) -> io::Result<Status> {
    parse(&read(tid, "status")?)
}

/// Of one thread. The `stat` outside `task` adds up all the threads of the process.
pub(super) fn stat(tid: pid_t) -> io::Result<Stat> {
    parse(&read(tid, &format!("task/{tid}/stat"))?)
}

pub(super) fn name(tid: pid_t) -> String {
    read(tid, "comm").unwrap_or_default().trim_end().to_owned()
}

/// The systemd unit or the container that a process belongs to.
pub(super) fn unit(pid: pid_t) -> Option<String> {
    let ProcessCGroups(groups) = parse(&read(pid, "cgroup").ok()?).ok()?;
    let paths = || groups.iter().map(|group| group.pathname.rsplit('/'));
    let is_unit = |name: &&str| name.ends_with(".service") || name.ends_with(".scope");
    let unit = paths().flatten().find(is_unit);
    unit.or_else(|| paths().flatten().find(|name| !name.is_empty())).map(str::to_owned)
}

/// Whether any of its threads is left. The first may end before the others.
pub(super) fn is_alive(pid: pid_t) -> bool {
    stat(pid).is_ok_and(|stat| !matches!(stat.state, 'Z' | 'X') || stat.num_threads > 1)
}

pub(super) fn threads(pid: pid_t) -> Vec<pid_t> {
    ids_in(&path(pid, "task"))
}

/// These processes and their descendants, without `check` itself, which a shell has as a child.
pub(super) fn family(roots: &[pid_t]) -> BTreeSet<pid_t> {
    let own = [std::process::id(), std::os::unix::process::parent_id()].map(|id| id as pid_t);
    let mut children: HashMap<pid_t, Vec<pid_t>> = HashMap::new();
    for pid in ids_in(Path::new("/proc")).into_iter().filter(|pid| !own.contains(pid)) {
        if let Ok(stat) = stat(pid) {
            children.entry(stat.ppid).or_default().push(pid);
        }
    }
    let (mut family, mut unvisited) = (BTreeSet::new(), roots.to_vec());
    while let Some(pid) = unvisited.pop() {
        family.insert(pid);
        unvisited.extend(children.remove(&pid).unwrap_or_default());
    }
    family
}

fn ids_in(folder: &Path) -> Vec<pid_t> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// A variable of the environment that a process started with.
pub(super) fn variable(pid: pid_t, name: &str) -> Option<String> {
    let mut environments = threads(pid).into_iter().filter_map(|tid| read(tid, "environ").ok());
    variable_in(&environments.find(|environment| !environment.is_empty())?, name)
}

fn variable_in(environment: &str, name: &str) -> Option<String> {
    // Older glibcs cut their list of tunables apart where it lies.
    let environment = environment.replace("\0glibc.", ":glibc.");
    let mut entries = environment.split('\0');
    entries.find_map(|entry| entry.strip_prefix(name)?.strip_prefix('=')).map(str::to_owned)
}

/// The value in a line of `fdinfo`, such as `pos:    4096`.
pub(super) fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

/// A signal's place in the masks of a [`Status`].
pub(super) const fn bit(signal: c_int) -> u64 {
    1 << (signal - 1)
}

/// The signals that Linux would drop unseen, if the thread were not traced.
pub(super) fn ignored_signals(status: &Status) -> u64 {
    const BY_DEFAULT: u64 =
        bit(libc::SIGCHLD) | bit(libc::SIGCONT) | bit(libc::SIGURG) | bit(libc::SIGWINCH);
    status.sigign | BY_DEFAULT & !status.sigcgt
}

/// The two files that are read at every tick, kept open because opening costs more than reading.
pub(super) struct ThreadFiles {
    stat: File,
    schedstat: File,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Schedule {
    pub(super) cpu: Duration,
    /// How many times the thread has been put on a CPU.
    pub(super) turns: u64,
}

impl ThreadFiles {
    pub(super) fn open(tid: pid_t) -> io::Result<Self> {
        let open = |name| File::open(path(tid, &format!("task/{tid}/{name}")));
        Ok(Self { stat: open("stat")?, schedstat: open("schedstat")? })
    }

    pub(super) fn schedule(&self) -> io::Result<Schedule> {
        let Schedstat { sum_exec_runtime, pcount, .. } = parse_again(&self.schedstat)?;
        Ok(Schedule { cpu: Duration::from_nanos(sum_exec_runtime), turns: pcount })
    }

    pub(super) fn stat(&self) -> io::Result<Stat> {
        parse_again(&self.stat)
    }
}

fn parse_again<T: FromRead>(file: &File) -> io::Result<T> {
    let mut buffer = [0; 1024];
    let len = file.read_at(&mut buffer, 0)?;
    parse(&String::from_utf8_lossy(&buffer[..len]))
}

/// The CPU time that a thread has spent in the kernel.
pub(super) fn system_time(stat: &Stat) -> Duration {
    CLOCK_TICK * stat.stime as u32
}

/// The memory of another process.
pub(super) struct Memory {
    bytes: File,
    pages: OnceCell<Option<File>>,
}

impl Memory {
    pub(super) fn open(tid: pid_t) -> io::Result<Self> {
        Ok(Self { bytes: File::open(path(tid, "mem"))?, pages: OnceCell::new() })
    }

    /// Fills as much of `buffer` as is mapped, and gives that part.
    pub(super) fn read<'a>(&self, address: u64, buffer: &'a mut [u8]) -> &'a [u8] {
        let len = self.bytes.read_at(buffer, address).unwrap_or(0);
        &buffer[..len]
    }

    /// Up to `count` words, as far as they are mapped.
    pub(super) fn words(&self, address: u64, count: usize) -> Vec<u64> {
        let mut bytes = vec![0; count * size_of::<u64>()];
        let (words, _) = self.read(address, &mut bytes).as_chunks();
        words.iter().copied().map(u64::from_ne_bytes).collect()
    }

    /// Whether touching this address would take a page fault in the thread `tid`.
    pub(super) fn is_untouched(&self, tid: pid_t, address: u64) -> bool {
        const PRESENT: u64 = 1 << 63;
        let mut entry = [0; 8];
        let pages = self.pages.get_or_init(|| File::open(path(tid, "pagemap")).ok());
        pages.as_ref().is_some_and(|pages| {
            pages.read_exact_at(&mut entry, address / PAGE * 8).is_ok()
                && u64::from_ne_bytes(entry) & PRESENT == 0
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threads_name_cannot_pass_for_its_state() {
        let line = "812 (a) R 1 (b) S 800 812 800 34816 812 4194304 9071 0 3 0 12 1 0 0 20 0 1 0 4861 \
                    5746688 224 99 94 95 96 0 0 0 0 0 0 0 0 0 17 5 0 0 0 0 0 97 98";
        let stat: Stat = parse(line).unwrap();
        assert_eq!((stat.state, stat.minflt, stat.processor), ('S', 9071, Some(5)));
        assert_eq!(system_time(&stat), CLOCK_TICK);
    }

    #[test]
    fn tunables_that_glibc_cut_apart_are_read_whole() {
        let environment = "A=1\0GLIBC_TUNABLES=glibc.a=1\0glibc.b=2\0B=2\0";
        assert_eq!(variable_in(environment, "GLIBC_TUNABLES").unwrap(), "glibc.a=1:glibc.b=2");
    }
}
