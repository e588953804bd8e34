//! Root for the sampler alone: starts it through sudo, or gives the command back to the user who
//! started all of `check` that way.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, OsString};
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::{env, io};

use rustix::process::{Gid, Uid, geteuid};
use rustix::thread::{set_thread_gid, set_thread_groups, set_thread_uid};

use crate::line::Line;

/// Linux's own limit.
const MOST_GROUPS: usize = 65536;

/// Has sudo run this program with `subcommand`, which must call [`connect_and_detach`]. Gives `None`
/// if this process is root's already.
pub fn start_through_sudo(subcommand: &str) -> io::Result<Option<Line>> {
    if geteuid().is_root() {
        return Ok(None);
    }
    let socket = format!("offsetbench-{:016x}", fastrand::u64(..));
    let listener = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&socket)?)?;
    // sudo's own PATH seldom has this program, so it gets the full path.
    let mut sudo = Command::new("sudo");
    sudo.arg("--").arg(env::current_exe()?).args([subcommand, &socket]);
    sudo.stdin(Stdio::null()).stdout(Stdio::null());
    let mut sudo = sudo.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            io::Error::other("sudo is not installed; run check as root instead")
        }
        _ => error,
    })?;
    // This fails if SIGCHLD is ignored, but only once sudo has ended. The connection tells the rest.
    sudo.wait().ok();
    // The sampler connected before sudo ended. Anyone else may have connected too.
    listener.set_nonblocking(true)?;
    let stream = listener.incoming().map_while(Result::ok).find(is_roots);
    let stream = stream.ok_or_else(|| io::Error::other("sudo did not run it as root"))?;
    Ok(Some(Line::new(stream)))
}

/// Leaves sudo and the terminal behind. While sudo runs, it may read keys that are meant for the
/// command, and it passes on signals that are meant for the command too.
///
/// No other thread may be running.
pub fn connect_and_detach(socket: &str) -> io::Result<Line> {
    let stream = UnixStream::connect_addr(&SocketAddr::from_abstract_name(socket)?)?;
    // SAFETY: ignoring a signal installs no handler. `daemon` forks, and with one thread the child
    // inherits no lock that another thread holds.
    let detached = unsafe {
        // sudo may close its terminal before the child has left that session.
        libc::signal(libc::SIGHUP, libc::SIG_IGN);
        libc::daemon(0, 0)
    };
    if detached == 0 { Ok(Line::new(stream)) } else { Err(io::Error::last_os_error()) }
}

fn is_roots(stream: &UnixStream) -> bool {
    let mut peer = libc::ucred { pid: 0, uid: u32::MAX, gid: 0 };
    let mut len = size_of_val(&peer) as libc::socklen_t;
    // SAFETY: the call writes at most `len` bytes to `peer`.
    unsafe {
        libc::getsockopt(
            stream.as_raw_fd(),
            libc::SOL_SOCKET,
            libc::SO_PEERCRED,
            (&raw mut peer).cast(),
            &mut len,
        )
    };
    peer.uid == 0
}

/// The user who started this process through sudo.
#[derive(Clone)]
pub struct SudoUser {
    pub uid: u32,
    pub gid: u32,
    pub name: OsString,
    home: OsString,
    groups: Vec<Gid>,
}

impl SudoUser {
    /// No other thread may be running.
    pub fn of_this_process() -> Option<Self> {
        let id = |name| env::var(name).ok()?.parse::<u32>().ok();
        let uid = id("SUDO_UID").filter(|&uid| uid != 0 && geteuid().is_root())?;
        // SAFETY: the call gives null or an entry that stays valid until it is made again, which no
        // other thread can do.
        let Some(entry) = (unsafe { libc::getpwuid(uid).as_ref() }) else {
            let (gid, name) = (id("SUDO_GID").unwrap_or(uid), uid.to_string().into());
            return Some(Self { uid, gid, name, home: "/".into(), groups: Vec::new() });
        };
        // SAFETY: an entry's strings end in NUL.
        let [name, home] =
            [entry.pw_name, entry.pw_dir].map(|text| unsafe { CStr::from_ptr(text) }.to_owned());
        let gid = id("SUDO_GID").unwrap_or(entry.pw_gid);
        let (mut groups, mut count) = (vec![gid; MOST_GROUPS], MOST_GROUPS as libc::c_int);
        // SAFETY: the name ends in NUL, and `groups` has room for `count` ids.
        unsafe { libc::getgrouplist(name.as_ptr(), gid, groups.as_mut_ptr(), &mut count) };
        let groups = groups.into_iter().take(count as usize).map(Gid::from_raw).collect();
        let [name, home] = [name, home].map(|text| OsStr::from_bytes(text.as_bytes()).to_owned());
        Some(Self { uid, gid, name, home, groups })
    }

    /// Makes a command run as this user, with their groups and their home.
    pub(crate) fn runs(&self, command: &mut Command) {
        command.envs([("HOME", &self.home), ("USER", &self.name), ("LOGNAME", &self.name)]);
        let (uid, gid, groups) =
            (Uid::from_raw(self.uid), Gid::from_raw(self.gid), self.groups.clone());
        // SAFETY: the closure only makes system calls, in a child that has one thread.
        unsafe {
            command.pre_exec(move || {
                set_thread_groups(&groups)?;
                set_thread_gid(gid)?;
                Ok(set_thread_uid(uid)?)
            })
        };
    }
}
