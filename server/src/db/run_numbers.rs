//! A set of runs, with one bit for each run that the site has ever stored. 100,000 runs take 12.5 kB
//! before compression, where their ids would take 1.6 MB.

use super::error::{Result, unreadable};
use crate::packing::{pack, unpack};

/// Bit `n % 8` of byte `n / 8` stands for the run whose `seq` is `n`.
pub(super) struct RunNumbers(Vec<u8>);

impl RunNumbers {
    pub(super) fn of(numbers: &[i64]) -> Self {
        let mut bytes = vec![0; numbers.iter().max().map_or(0, |&last| last as usize / 8 + 1)];
        for &number in numbers {
            bytes[number as usize / 8] |= 1 << (number % 8);
        }
        Self(bytes)
    }

    pub(super) fn contains(&self, number: i64) -> bool {
        self.0.get(number as usize / 8).is_some_and(|byte| byte & (1 << (number % 8)) != 0)
    }

    pub(super) fn to_vec(&self) -> Vec<i64> {
        (0..8 * self.0.len() as i64).filter(|&number| self.contains(number)).collect()
    }

    pub(super) fn pack(&self) -> Vec<u8> {
        pack(&self.0)
    }

    pub(super) fn unpack(packed: &[u8]) -> Result<Self> {
        unpack(packed).map(Self).map_err(unreadable)
    }
}

#[cfg(test)]
mod tests {
    use super::RunNumbers;

    #[test]
    fn any_choice_from_100_000_runs_comes_back_whole_from_13_kb() {
        let mut random = fastrand::Rng::with_seed(4096);
        for percent in [0, 1, 50, 100] {
            let numbers: Vec<_> = (1..=100_000).filter(|_| random.u8(..100) < percent).collect();
            let packed = RunNumbers::of(&numbers).pack();
            assert!(packed.len() < 13_000, "{} bytes for {percent}%", packed.len());
            assert_eq!(RunNumbers::unpack(&packed).unwrap().to_vec(), numbers);
        }
    }
}
