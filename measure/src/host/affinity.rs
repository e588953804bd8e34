//! The CPUs on which this thread may run. The usual `cpu_set_t` holds 1,024 CPUs, and a kernel
//! with more possible CPUs than that refuses to fill it, so the mask here is larger.

#![allow(unsafe_code)]

use std::io;

/// The most that Linux can be built for on x86-64.
const MOST_CPUS: usize = 8192;

type Mask = [u64; MOST_CPUS / 64];

pub(super) fn allowed_cpus() -> io::Result<Vec<usize>> {
    let mut mask: Mask = [0; _];
    // SAFETY: The call writes at most the size that it is given, which is that of `mask`.
    if unsafe { libc::sched_getaffinity(0, size_of::<Mask>(), mask.as_mut_ptr().cast()) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok((0..MOST_CPUS).filter(|cpu| mask[cpu / 64] >> (cpu % 64) & 1 == 1).collect())
}

pub(crate) fn pin_thread(cpu: usize) -> io::Result<()> {
    let mut mask: Mask = [0; _];
    *mask.get_mut(cpu / 64).ok_or(io::ErrorKind::InvalidInput)? = 1 << (cpu % 64);
    // SAFETY: The call reads at most the size that it is given, which is that of `mask`.
    if unsafe { libc::sched_setaffinity(0, size_of::<Mask>(), mask.as_ptr().cast()) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}
