//! The trials that the project itself asks volunteers to run. None of them needs a file.

use super::case::Function;
use super::side::{Loop, Side};
use super::stored::Matchup;
use crate::units::{Size, SizeRange};

/// A call for testing.
#[derive(Clone, Debug)]
pub struct Call {
    pub title: &'static str,
    /// What the trial is to find out, in a few sentences.
    pub question: &'static str,
    pub matchup: Matchup,
    pub sizes: SizeRange,
}

impl Call {
    pub fn all() -> Vec<Self> {
        vec![Self::one_page()]
    }

    /// Builds and CPUs differ in where glibc starts to use its non-temporal loop, so the tunable
    /// makes every machine use it at the sizes of this trial. It is no lower than 8 MiB, because
    /// from 16 times the threshold glibc interleaves four pages at every distance.
    pub fn one_page() -> Self {
        let tunables = "glibc.cpu.x86_non_temporal_threshold=8388608".to_owned();
        Self {
            title: "glibc's interleaved loop against one page at a time",
            question: "For very large copies, glibc's memcpy writes to two or four pages in turn. \
                       On some CPUs that is several times slower when the destination lies a \
                       little past the source, modulo 4096. Would copying one page at a time \
                       cure that, and what would it cost on other CPUs?",
            matchup: Matchup {
                function: Function::Memcpy,
                old: Side::Libc { tunables: Some(tunables.try_into().expect("it is well formed")) },
                new: Side::Loop { name: Loop::OnePage },
            },
            sizes: SizeRange::new(Size::mib(16), Size::mib(64)),
        }
    }

    pub fn command(&self) -> String {
        self.matchup.command(self.sizes)
    }
}
