//! Counts events through `perf_event_open`. The copy runs in the kernel, so a count of user code
//! alone would mislead, and is not taken.

use std::io;
use std::path::Path;

use perf_event::events::{Cache, CacheId, CacheOp, CacheResult, Event, Hardware, Software};
use perf_event::{Builder, Counter};

use crate::host;

/// An event's count, or why there is none.
type EventCount = Result<u64, String>;

/// `cpu` is the one that this thread is pinned to.
pub(super) fn during(cpu: usize, work: impl FnOnce()) -> Vec<(&'static str, EventCount)> {
    let l1 = |operation| Cache { which: CacheId::L1D, operation, result: CacheResult::ACCESS };
    let pmu = hybrid_pmu(Path::new("/sys/bus/event_source/devices"), cpu);
    let mut counters = [
        ("cycles", open(Hardware::CPU_CYCLES, pmu)),
        ("instructions", open(Hardware::INSTRUCTIONS, pmu)),
        ("l1d_loads", open(l1(CacheOp::READ), pmu)),
        ("l1d_prefetches", open(l1(CacheOp::PREFETCH), pmu)),
        ("page_faults", open(Software::PAGE_FAULTS, None)),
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

fn open(event: impl Event, pmu: Option<u32>) -> io::Result<Counter> {
    let mut builder = Builder::new(event);
    // The upper half of a generic event's number names the PMU that is to count it.
    builder.attrs_mut().config |= u64::from(pmu.unwrap_or(0)) << 32;
    builder.exclude_kernel(false).build()
}

/// On Intel's hybrid chips each kind of core has a PMU of its own. An event that names none goes
/// to that of the performance cores, and never counts on the others.
fn hybrid_pmu(devices: &Path, cpu: usize) -> Option<u32> {
    let holds_cpu = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        first.parse().is_ok_and(|first| cpu >= first) && last.parse().is_ok_and(|last| cpu <= last)
    };
    ["cpu_core", "cpu_atom", "cpu_lowpower"].into_iter().find_map(|name| {
        let pmu = devices.join(name);
        host::read(pmu.join("cpus")).filter(|list| list.split(',').any(holds_cpu))?;
        host::read(pmu.join("type"))?.parse().ok()
    })
}

fn read(counter: io::Result<Counter>) -> EventCount {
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

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn each_kind_of_core_is_counted_by_its_own_pmu() {
        let devices = tempfile::tempdir().unwrap();
        assert_eq!(hybrid_pmu(devices.path(), 0), None);
        for (name, cpus, number) in
            [("cpu_core", "0-15\n", "4\n"), ("cpu_atom", "16-23,30\n", "10\n")]
        {
            let pmu = devices.path().join(name);
            fs::create_dir(&pmu).unwrap();
            fs::write(pmu.join("cpus"), cpus).unwrap();
            fs::write(pmu.join("type"), number).unwrap();
        }
        let pmus = [15, 16, 30, 31].map(|cpu| hybrid_pmu(devices.path(), cpu));
        assert_eq!(pmus, [Some(4), Some(10), Some(10), None]);
    }
}
