//! How large the rings are and how fast they fill, on a host of any size. Nothing here does I/O.

use std::time::Duration;

use crate::refusal::Obstacle;

const KIB: u64 = 1 << 10;
/// Each ring has one page more than its records take.
const HEADER: u64 = 4 * KIB;
/// The bytes of all rings together where memory is no concern, and the bounds of each.
const ALL_RINGS: u64 = 16 << 20;
const LARGEST_RING: u64 = 4 << 20;
const SMALLEST_RING: u64 = 16 * KIB;
/// Java and others read into a buffer of 8 KiB on the stack, and their callers lie past it.
const WHOLE_STACK: u64 = 16 * KIB;
/// What a sample takes beside its stack.
const SAMPLE_OVERHEAD: u64 = 256;
/// A ring holds this much time, so that the reader may be late.
const RING_LASTS: Duration = Duration::from_millis(30);
/// Code is looked at when its sample is read, so that must happen while the process still lives.
const LONGEST_WAIT: Duration = Duration::from_millis(50);
/// No period is a round number, so that it keeps step with no timer.
const PROGRAM_PERIOD: Duration = Duration::from_micros(1_009);
const HOST_PERIOD: Duration = Duration::from_micros(5_023);
/// Where whole CPUs are sampled, the period grows past this many, so that the work stays the same.
pub(super) const CPUS_AT_FULL_RATE: u64 = 16;
/// For the files that names are read from, and the process's own.
const SPARE_DESCRIPTORS: u64 = 128;

/// What the events follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    /// This many threads, and those that they start. Each takes an event on every CPU.
    Threads(u64),
    /// Whole CPUs, of whose samples those of some processes are kept.
    CpusForProcesses,
    CpusForHost,
}

/// Whose locked memory the rings count against.
#[derive(Clone, Copy, Debug)]
pub(super) enum Allowance {
    Unlimited,
    /// That of a user who runs nothing. Linux lets each user lock 516 KiB for each online CPU.
    SpareUser,
    /// The user's own, with this `ulimit -l` in bytes. Linux counts the rings against the limit that
    /// io_uring and zero-copy sockets test, in every process of that user, so they take a quarter.
    Shared(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sizing {
    pub(super) ring_bytes: u64,
    pub(super) stack_bytes: u64,
    /// The CPU time from one sample to the next.
    pub(super) period: Duration,
    pub(super) read_every: Duration,
}

impl Sizing {
    /// `cpus` are those that are online. Where memory is short, stacks get shorter and samples rarer.
    pub(super) fn of(
        scope: Scope,
        cpus: u64,
        allowance: Allowance,
        descriptors: u64,
    ) -> Result<Self, Obstacle> {
        let (events, period, smallest_wanted) = match scope {
            Scope::Threads(threads) => ((threads + 1) * cpus, PROGRAM_PERIOD, 512 * KIB),
            Scope::CpusForProcesses => (cpus, spread(PROGRAM_PERIOD, cpus), 128 * KIB),
            Scope::CpusForHost => (cpus, spread(HOST_PERIOD, cpus), 128 * KIB),
        };
        if events + SPARE_DESCRIPTORS > descriptors {
            return Err(Obstacle::Descriptors {
                limit: descriptors,
                needed: events + SPARE_DESCRIPTORS,
            });
        }
        let least_limit = 4 * cpus * (SMALLEST_RING + HEADER);
        let allowed = match allowance {
            Allowance::Unlimited => u64::MAX,
            Allowance::SpareUser => 512 * KIB,
            Allowance::Shared(limit) if limit >= least_limit => limit / 4 / cpus - HEADER,
            Allowance::Shared(limit) => {
                return Err(Obstacle::LockedMemory { limit, needed: least_limit });
            }
        };
        let wanted = (ALL_RINGS / cpus).clamp(smallest_wanted, LARGEST_RING);
        let ring_bytes = 1 << wanted.min(allowed).ilog2();
        let stack_bytes = WHOLE_STACK.min(ring_bytes / 8);
        let samples = (ring_bytes / (stack_bytes + SAMPLE_OVERHEAD)) as u32;
        let period = period * RING_LASTS.div_duration_f64(period * samples).ceil() as u32;
        let read_every = (period * (samples / 3).min(10)).min(LONGEST_WAIT);
        Ok(Self { ring_bytes, stack_bytes, period, read_every })
    }

    /// Whether a ring that holds this many bytes may have had no room for another sample.
    pub(super) fn is_full_with(&self, bytes: u64) -> bool {
        bytes + self.stack_bytes + SAMPLE_OVERHEAD >= self.ring_bytes
    }
}

fn spread(period: Duration, cpus: u64) -> Duration {
    period * cpus.div_ceil(CPUS_AT_FULL_RATE) as u32
}

/// The numbers in one of Linux's lists of CPUs, such as `0-3,8`.
pub(super) fn cpus_in(list: &str) -> Vec<usize> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    list.trim().split(',').filter_map(range).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const USUAL_LIMIT: u64 = 8 << 20;
    const USER: Allowance = Allowance::Shared(USUAL_LIMIT);

    #[test]
    fn four_cpus_online_of_128_get_four_full_rings() {
        let online = cpus_in("0-1,64,127\n");
        assert_eq!(online, [0, 1, 64, 127]);
        let sizing = Sizing::of(Scope::Threads(0), online.len() as u64, USER, 1024).unwrap();
        assert_eq!((sizing.ring_bytes, sizing.stack_bytes), (256 * KIB, WHOLE_STACK));
    }

    #[test]
    fn root_samples_3000_threads_on_384_cpus_with_a_descriptor_for_each_cpu() {
        let sizing = Sizing::of(Scope::CpusForProcesses, 384, Allowance::Unlimited, 1024).unwrap();
        assert_eq!((sizing.ring_bytes, sizing.period), (128 * KIB, PROGRAM_PERIOD * 24));
    }

    #[test]
    fn a_user_who_cannot_be_served_is_told_the_limit() {
        let refused = |threads, descriptors| {
            Sizing::of(Scope::Threads(threads), 384, USER, descriptors).unwrap_err()
        };
        assert_eq!(
            refused(3000, 524_288),
            Obstacle::Descriptors { limit: 524_288, needed: 1_152_512 }
        );
        assert_eq!(
            refused(0, 1024),
            Obstacle::LockedMemory { limit: USUAL_LIMIT, needed: 30 << 20 }
        );
    }

    #[test]
    fn on_any_host_the_rings_leave_most_locked_memory_and_are_read_in_time() {
        let mut served = 0;
        for cpus in 1..=512 {
            for scope in [Scope::Threads(0), Scope::CpusForProcesses, Scope::CpusForHost] {
                for limit in [64 * KIB, 1 << 20, USUAL_LIMIT, 64 << 20, u64::MAX] {
                    let Ok(sizing) = Sizing::of(scope, cpus, Allowance::Shared(limit), 4096) else {
                        continue;
                    };
                    let samples = sizing.ring_bytes / (sizing.stack_bytes + SAMPLE_OVERHEAD);
                    let lasts = sizing.period * samples as u32;
                    assert!(cpus * (sizing.ring_bytes + HEADER) <= limit / 4, "{sizing:?}");
                    assert!(lasts >= RING_LASTS && sizing.read_every * 3 <= lasts, "{sizing:?}");
                    assert!(
                        (sizing.period.min(LONGEST_WAIT)..=LONGEST_WAIT)
                            .contains(&sizing.read_every)
                    );
                    served += 1;
                }
            }
        }
        assert_eq!(served, 3 * (12 + 102 + 512 + 512));
    }
}
