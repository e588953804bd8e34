//! Keeps system calls from getting more than their share of a thread's samples.
//!
//! An interrupt takes up to some tens of microseconds to reach another CPU, and any call that ends
//! meanwhile stops the thread first. So frequent calls attract the samples of the code between
//! them, and would hide its copies. Linux's own count of system time tells how much is too much.

use std::mem;
use std::time::Duration;

/// Linux's count comes from its timer's ticks, and leaves out a call's way in and out. So calls may
/// claim this many times as much, and `GRACE` on top.
const LEEWAY: f64 = 1.5;
const GRACE: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(super) struct Attraction {
    /// To the samples at system calls.
    granted: Duration,
    displaced: Duration,
}

impl Attraction {
    /// The part of `cpu` that a sample at a system call may stand for.
    pub(super) fn grant(&mut self, cpu: Duration, system_time: Duration) -> Duration {
        let credible = system_time.mul_f64(LEEWAY) + GRACE;
        let granted = cpu.min(credible.saturating_sub(self.granted));
        self.granted += granted;
        self.displaced += cpu - granted;
        granted
    }

    /// The time that calls have drawn from the program's own code since this was last asked.
    pub(super) fn take_displaced(&mut self) -> Duration {
        mem::take(&mut self.displaced)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLISECOND: Duration = Duration::from_millis(1);

    /// What the calls and the other code get of 2 s, when every other sample is at a call.
    fn split(system_share: f64) -> [u128; 2] {
        let mut attraction = Attraction::default();
        let (mut calls, mut code) = (Duration::ZERO, Duration::ZERO);
        for pair in 1..=1000 {
            let system_time = (MILLISECOND * 2 * pair).mul_f64(system_share);
            calls += attraction.grant(MILLISECOND, system_time);
            code += MILLISECOND + attraction.take_displaced();
        }
        [calls.as_millis(), code.as_millis()]
    }

    #[test]
    fn calls_keep_the_time_that_linux_bears_out_and_the_code_gets_the_rest() {
        assert_eq!(split(0.5), [1000, 1000]);
        assert_eq!(split(0.4), [1000, 1000]);
        assert_eq!(split(0.125), [395, 1605]);
        assert_eq!(split(0.0), [20, 1980]);
    }
}
