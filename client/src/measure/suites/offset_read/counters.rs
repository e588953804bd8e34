//! Counts events through `perf_event_open`. The copy runs in the kernel, so a count of user code
//! alone would mislead, and is not taken.

use std::io;

use perf_event::events::{Cache, CacheId, CacheOp, CacheResult, Event, Hardware, Software};
use perf_event::{Builder, Counter};

/// An event's count, or why there is none.
type Count = Result<u64, String>;

pub(super) fn during(work: impl FnOnce()) -> Vec<(&'static str, Count)> {
    let l1 = |operation| Cache { which: CacheId::L1D, operation, result: CacheResult::ACCESS };
    let mut counters = [
        ("cycles", open(Hardware::CPU_CYCLES)),
        ("instructions", open(Hardware::INSTRUCTIONS)),
        ("l1d_loads", open(l1(CacheOp::READ))),
        ("l1d_prefetches", open(l1(CacheOp::PREFETCH))),
        ("page_faults", open(Software::PAGE_FAULTS)),
    ];
    let faults_before = page_faults();
    let mut switch = |action: fn(&mut Counter) -> io::Result<()>| {
        for (_, counter) in &mut counters {
            if let Ok(Err(error)) = counter.as_mut().map(action) {
                *counter = Err(error);
            }
        }
    };
    switch(Counter::enable);
    work();
    switch(Counter::disable);
    let faults = page_faults().zip(faults_before).map(|(after, before)| after - before);

    let mut counts = Vec::from(counters.map(|(event, counter)| (event, read(counter))));
    // Most distributions keep kernel events from ordinary users, but not this count.
    if let (Some((_, count @ Err(_))), Some(faults)) = (counts.last_mut(), faults) {
        *count = Ok(faults);
    }
    counts
}

fn open(event: impl Event) -> io::Result<Counter> {
    Builder::new(event).exclude_kernel(false).build()
}

fn read(counter: io::Result<Counter>) -> Count {
    let read = counter.and_then(|mut counter| counter.read_count_and_time()).map_err(explain)?;
    if read.time_running == 0 {
        return Err("other programs hold the CPU's counters".into());
    }
    // A counter that was shared with others is scaled up to the whole time.
    Ok((u128::from(read.count) * u128::from(read.time_enabled) / u128::from(read.time_running))
        as u64)
}

fn explain(error: io::Error) -> String {
    match error.raw_os_error() {
        Some(libc::EACCES | libc::EPERM) => {
            "needs root, or kernel.perf_event_paranoid at most 1".into()
        }
        Some(libc::ENOENT | libc::ENODEV | libc::EOPNOTSUPP | libc::EINVAL) => {
            "the CPU or hypervisor does not offer it".into()
        }
        Some(libc::ENOSYS) => "the kernel has no perf_event_open".into(),
        _ => error.to_string(),
    }
}

/// This thread's minor faults.
fn page_faults() -> Option<u64> {
    let stat = std::fs::read_to_string("/proc/thread-self/stat").ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(7)?.parse().ok()
}
