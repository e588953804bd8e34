//! How much memory and CPU time this process may use.

use std::path::{Path, PathBuf};

use offsetbench_report::Size;
use rustix::process::{Resource, getrlimit};

use super::text_file::{field, read};

/// For the program itself, its children, and page tables.
const HEADROOM: u64 = 20 << 20;
/// The sweeps need this much, whatever the limits say.
const SMALLEST: Size = Size::mib(1);

/// The largest power of two, up to `wanted`, of which two buffers fit in memory.
pub(crate) fn largest_pair_of_buffers(wanted: Size) -> Size {
    let kib = |file, key| {
        let value = field(&read(file)?, key, ':')?.trim_end_matches(" kB").parse::<u64>();
        value.ok().map(|kib| kib << 10)
    };
    let under = |limit, used| {
        Some(getrlimit(limit).current?.saturating_sub(kib("/proc/self/status", used)?))
    };
    let limits = [
        kib("/proc/meminfo", "MemAvailable"),
        under(Resource::As, "VmSize"),
        under(Resource::Data, "VmData"),
    ];
    let cgroups = cgroups("memory");
    let in_cgroups = cgroups.iter().filter_map(|cgroup| cgroup_free(cgroup));
    let free = limits.into_iter().flatten().chain(in_cgroups).min();
    let each = free.unwrap_or(u64::MAX).saturating_sub(HEADROOM) / 2;
    Size(1 << each.clamp(SMALLEST.0, wanted.0).ilog2())
}

fn cgroup_free(cgroup: &Path) -> Option<u64> {
    let number = |file| read(cgroup.join(file))?.parse::<u64>().ok();
    let limit = ["memory.max", "memory.high", "memory.limit_in_bytes"]
        .into_iter()
        .filter_map(number)
        .min()?;
    // The kernel can reclaim the page cache, so only anonymous and shared memory count as held.
    let stat = read(cgroup.join("memory.stat")).unwrap_or_default();
    let held = ["anon", "total_rss"].into_iter().filter_map(|key| field(&stat, key, ' '));
    let shared = field(&stat, "total_shmem", ' ').or(field(&stat, "shmem", ' '));
    Some(
        limit
            .saturating_sub(held.chain(shared).filter_map(|bytes| bytes.parse::<u64>().ok()).sum()),
    )
}

/// The outer `None` means that it cannot be told; the inner, that there is no quota.
pub(super) fn cpu_quota_percent() -> Option<Option<u32>> {
    let quota = |cgroup: &PathBuf| {
        let file = |name| read(cgroup.join(name));
        let text = file("cpu.max").or_else(|| {
            Some(format!("{} {}", file("cpu.cfs_quota_us")?, file("cpu.cfs_period_us")?))
        })?;
        let (quota, period) = text.split_once(' ')?;
        (quota.parse::<u64>().ok()? * 100).checked_div(period.parse().ok()?)?.try_into().ok()
    };
    let cgroups = cgroups("cpu");
    let visible = cgroups.iter().any(|cgroup| cgroup.join("cgroup.procs").exists());
    visible.then(|| cgroups.iter().filter_map(quota).min())
}

/// This process's cgroup and those above it, in either version's hierarchy.
fn cgroups(controller: &str) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for line in read("/proc/self/cgroup").unwrap_or_default().lines() {
        let mut parts = line.splitn(3, ':').skip(1);
        let (Some(controllers), Some(path)) = (parts.next(), parts.next()) else { continue };
        if controllers.is_empty() || controllers.split(',').any(|name| name == controller) {
            let root = Path::new("/sys/fs/cgroup").join(controllers);
            folders.extend(
                Path::new(path.trim_start_matches('/')).ancestors().map(|folder| root.join(folder)),
            );
        }
    }
    folders
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cgroups_page_cache_counts_as_free() {
        let cgroup = tempfile::tempdir().unwrap();
        let write = |file, text| std::fs::write(cgroup.path().join(file), text).unwrap();
        write("memory.max", "max\n");
        assert_eq!(cgroup_free(cgroup.path()), None);
        write("memory.max", "1000\n");
        write("memory.stat", "anon 100\nfile 800\nshmem 50\n");
        assert_eq!(cgroup_free(cgroup.path()), Some(850));
    }
}
