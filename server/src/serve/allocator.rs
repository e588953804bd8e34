//! Keeps the process's memory near what it really holds.

/// By default glibc gives each thread an arena, and keeps ever larger freed blocks in them. A few
/// large answers drawn on different threads then doubled the peak.
#[cfg(target_env = "gnu")]
#[allow(unsafe_code)]
pub(crate) fn return_large_blocks() {
    const ARENAS: i32 = 2;
    const OWN_MAPPING_FROM_BYTES: i32 = 256 << 10;
    // SAFETY: `mallopt` takes no pointers, and `main` calls this before there is a second thread.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, ARENAS);
        libc::mallopt(libc::M_MMAP_THRESHOLD, OWN_MAPPING_FROM_BYTES);
    }
}

/// Other C libraries have no such settings.
#[cfg(not(target_env = "gnu"))]
pub(crate) fn return_large_blocks() {}
