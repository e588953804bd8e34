//! What this process may do with perf, and which rule stands behind a refusal.

use std::{fs, io};

use rustix::process::{Resource, Rlimit, Uid, geteuid, getrlimit, getuid, setrlimit};
use rustix::thread::{CapabilitySet, capabilities, set_thread_res_uid};

use super::sizing::Allowance;
use crate::refusal::Obstacle;

/// No account has this id, since it stood for "no user" when ids had 16 bits.
const SPARE_USER: u32 = 65535;

/// Raises the limit on open files as far as it goes, and gives it.
pub(super) fn most_descriptors() -> u64 {
    let most = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most }).ok();
    most.unwrap_or(u64::MAX)
}

/// Linux charges a ring to the real user who maps it, root too, and that user's other programs may
/// count on the memory. So root maps its rings under the real id of a user who runs nothing.
pub(super) fn with_allowance<T>(map_rings: impl FnOnce(Allowance) -> T) -> T {
    let user = getuid();
    if !geteuid().is_root() || set_thread_res_uid(Uid::from_raw(SPARE_USER), None, None).is_err() {
        return map_rings(Allowance::Shared(
            getrlimit(Resource::Memlock).current.unwrap_or(u64::MAX),
        ));
    }
    let mapped = map_rings(if has(CapabilitySet::IPC_LOCK) {
        Allowance::Unlimited
    } else {
        Allowance::SpareUser
    });
    set_thread_res_uid(user, None, None).expect("root may take any id");
    mapped
}

/// Whether this process has a capability on the host. One in a user namespace is of no use to perf.
fn has(capability: CapabilitySet) -> bool {
    let ids = fs::read_to_string("/proc/self/uid_map").unwrap_or("0 0 4294967295".into());
    ids.split_whitespace().eq(["0", "0", "4294967295"])
        && capabilities(None).is_ok_and(|sets| sets.effective.contains(capability))
}

/// The facts that tell Linux's refusals apart.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// Absent in a kernel without perf.
    paranoid: Option<i8>,
    is_root: bool,
    is_admin: bool,
    is_locked_down: bool,
}

impl Rules {
    pub(super) fn in_force() -> Self {
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        Self {
            paranoid: read("/proc/sys/kernel/perf_event_paranoid").trim().parse().ok(),
            is_root: geteuid().is_root(),
            is_admin: has(CapabilitySet::SYS_ADMIN),
            is_locked_down: read("/sys/kernel/security/lockdown").contains("[confidentiality]"),
        }
    }

    /// Why an event was refused that anyone may open up to the paranoid level `open_up_to`.
    pub(super) fn obstacle(self, error: &io::Error, open_up_to: i8) -> Option<Obstacle> {
        let Some(paranoid) = self.paranoid else { return Some(Obstacle::NoPerf) };
        let sees_kernel = open_up_to < 2;
        Some(match error.raw_os_error()? {
            libc::EPERM if self.is_locked_down && sees_kernel => Obstacle::Lockdown,
            // This is how seccomp filters answer.
            libc::EPERM | libc::ENOSYS => Obstacle::Container,
            libc::EACCES if self.is_admin || paranoid <= open_up_to => Obstacle::SecurityModule,
            libc::EACCES if self.is_root => Obstacle::Container,
            libc::EACCES => Obstacle::Paranoid(paranoid),
            libc::ENOENT | libc::ENODEV => Obstacle::NoPerf,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use libc::{EACCES, EINVAL, ENOSYS, EPERM};

    use super::*;

    #[test]
    fn each_refusal_names_the_rule_behind_it() {
        let user =
            Rules { paranoid: Some(2), is_root: false, is_admin: false, is_locked_down: false };
        let root_in_docker = Rules { is_root: true, ..user };
        let root = Rules { is_admin: true, ..root_in_docker };
        let cases = [
            (user, EACCES, 1, Some(Obstacle::Paranoid(2))),
            (Rules { paranoid: Some(4), ..user }, EACCES, 2, Some(Obstacle::Paranoid(4))),
            (user, EACCES, 2, Some(Obstacle::SecurityModule)),
            (root, EACCES, 1, Some(Obstacle::SecurityModule)),
            (root_in_docker, EACCES, 1, Some(Obstacle::Container)),
            (root_in_docker, EPERM, 2, Some(Obstacle::Container)),
            (Rules { is_locked_down: true, ..root }, EPERM, 1, Some(Obstacle::Lockdown)),
            (Rules { is_locked_down: true, ..root }, EPERM, 2, Some(Obstacle::Container)),
            (Rules { paranoid: None, ..root }, ENOSYS, 2, Some(Obstacle::NoPerf)),
            (root, EINVAL, 1, None),
        ];
        for (index, (rules, errno, level, expected)) in cases.into_iter().enumerate() {
            assert_eq!(
                rules.obstacle(&io::Error::from_raw_os_error(errno), level),
                expected,
                "{index}"
            );
        }
    }
}
