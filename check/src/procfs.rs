//! What `/proc` says about a thread or a process.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::pid_t;
pub(super) use procfs_core::process::{Stat, Status};
use procfs_core::{FromRead, ProcessCGroups};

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

/// These processes and their descendants, without the branch that starts at `left_out`.
pub(super) fn family(roots: &[pid_t], left_out: pid_t) -> BTreeSet<pid_t> {
    let mut children: HashMap<pid_t, Vec<pid_t>> = HashMap::new();
    for pid in ids_in(Path::new("/proc")).into_iter().filter(|&pid| pid != left_out) {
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

/// Reads another process's memory, and gives how many bytes that was.
pub(super) fn read_memory(tid: pid_t, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
    File::open(path(tid, "mem"))?.read_at(buffer, address)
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
    }

    #[test]
    fn tunables_that_glibc_cut_apart_are_read_whole() {
        let environment = "A=1\0GLIBC_TUNABLES=glibc.a=1\0glibc.b=2\0B=2\0";
        assert_eq!(variable_in(environment, "GLIBC_TUNABLES").unwrap(), "glibc.a=1:glibc.b=2");
    }
}
