//! A CPU and a glibc whose faults and crossovers are planted.

use std::io;
use std::ops::RangeInclusive;

use offsetbench_report::trial::Use;
use offsetbench_report::{
    CpuFacts, CpuidLeaf, Distance, LibcFacts, Rate, Report, Size, Text, Window,
};

use crate::bench::{Bench, Copier, TimedCase};
use crate::copy::Instruction;
use crate::suites::tuning::TuningPlan;
use crate::suites::{memcpy, memset};

pub(super) const MIB: u64 = 1 << 20;

#[derive(Clone)]
pub(super) struct Simulation {
    pub(super) window: Window,
    pub(super) slowdown: f64,
    /// How slow interleaved non-temporal stores are from distance 1, before they fade out by 600.
    pub(super) interleaving_slowdown: f64,
    pub(super) crossovers: Planted,
    pub(super) libc: SimulatedLibc,
    /// The share of samples that an interruption slows.
    pub(super) noise: f64,
    /// For how many samples that is far worse.
    pub(super) stormy_samples: usize,
    /// A size at which libc's first aligned samples are all spoilt, and how many.
    pub(super) spoilt_aligned: (Size, usize),
    /// glibc under each worker's tunables.
    pub(super) workers: Vec<SimulatedLibc>,
    pub(super) rng: fastrand::Rng,
}

/// The sizes at which each challenger wins. It loses at the others.
#[derive(Clone)]
pub(super) struct Planted {
    /// `None` ties with the vector loop at every size.
    pub(super) rep_movsb: Option<RangeInclusive<u64>>,
    pub(super) rep_stosb_from: u64,
    /// When the destination is read afterwards. Without that they win from a quarter of it.
    pub(super) non_temporal_from: u64,
    pub(super) non_temporal_fill_from: u64,
}

#[derive(Clone)]
pub(super) struct SimulatedLibc {
    pub(super) rep_movsb_above: u64,
    /// `None` follows the non-temporal threshold.
    pub(super) stop: Option<u64>,
    pub(super) non_temporal: u64,
    pub(super) rep_stosb: u64,
    pub(super) memset_non_temporal: Option<u64>,
    pub(super) prints_thresholds: bool,
    pub(super) has_tunables_set: bool,
    /// Whether its slowdown fades as the size grows, like musl's.
    pub(super) fades: bool,
    /// The start of the names of the tunables that it obeys.
    pub(super) obeys: &'static str,
}

impl SimulatedLibc {
    pub(super) const DEBIAN_2_36: Self = Self {
        rep_movsb_above: 2112,
        stop: Some(512 << 10),
        non_temporal: 192 * MIB,
        rep_stosb: 2048,
        memset_non_temporal: None,
        prints_thresholds: true,
        has_tunables_set: false,
        fades: false,
        obeys: "glibc.cpu.x86_",
    };
    pub(super) const FIXED_2_39: Self = Self {
        rep_movsb_above: 24 * MIB,
        stop: None,
        non_temporal: 24 * MIB,
        rep_stosb: u64::MAX,
        memset_non_temporal: Some(24 * MIB),
        ..Self::DEBIAN_2_36
    };

    pub(super) fn under(mut self, tunables: &str) -> Self {
        self.has_tunables_set |= !tunables.is_empty();
        for setting in tunables.split(':').filter(|setting| setting.starts_with(self.obeys)) {
            let (name, value) = setting.rsplit_once('.').unwrap().1.split_once('=').unwrap();
            match name {
                "x86_rep_movsb_threshold" => self.rep_movsb_above = value.parse().unwrap(),
                "x86_non_temporal_threshold" => self.non_temporal = value.parse().unwrap(),
                "x86_rep_stosb_threshold" => self.rep_stosb = value.parse().unwrap(),
                "x86_memset_non_temporal_threshold" => {
                    self.memset_non_temporal = value.parse().ok()
                }
                "hwcaps" => self.rep_movsb_above = u64::MAX,
                _ => panic!("unknown tunable {name}"),
            }
        }
        self
    }

    fn copier(&self, size: Size) -> Copier {
        if self.rep_movsb_above < size.0 && size.0 < self.stop.unwrap_or(self.non_temporal) {
            Copier::RepMovsb
        } else if size.0 >= self.non_temporal {
            Copier::NonTemporal2Pages
        } else {
            Copier::Vector
        }
    }

    fn filler(&self, size: Size) -> Copier {
        match self.memset_non_temporal {
            _ if size.0 <= self.rep_stosb => Copier::VectorFill,
            Some(threshold) if size.0 >= threshold => Copier::NonTemporalFill,
            _ => Copier::RepStosb,
        }
    }

    fn facts(&self) -> LibcFacts {
        let mut facts = LibcFacts {
            kind: Some(Text::lossy("glibc")),
            tunables: Some(self.has_tunables_set),
            ..LibcFacts::default()
        };
        if self.prints_thresholds {
            facts.rep_movsb_threshold = Some(Size(self.rep_movsb_above));
            facts.rep_movsb_stop_threshold = Some(Size(self.stop.unwrap_or(self.non_temporal)));
            facts.non_temporal_threshold = Some(Size(self.non_temporal));
            facts.rep_stosb_threshold = Some(Size(self.rep_stosb));
            facts.memset_non_temporal_threshold = self.memset_non_temporal.map(Size);
        }
        facts
    }
}

pub(super) fn window(first: i64, last: i64) -> Window {
    Window::new(Distance::wrapping(first), Distance::wrapping(last))
}

impl Simulation {
    /// With the first window only.
    pub(super) fn zen_3(seed: u64) -> Self {
        fastrand::seed(seed);
        Self {
            window: window(1, 31),
            slowdown: 20.0,
            interleaving_slowdown: 1.0,
            crossovers: Planted {
                rep_movsb: None,
                rep_stosb_from: 16 << 10,
                non_temporal_from: 16 * MIB,
                non_temporal_fill_from: 32 * MIB,
            },
            libc: SimulatedLibc::DEBIAN_2_36,
            noise: 0.3,
            stormy_samples: 0,
            spoilt_aligned: (Size(0), 0),
            workers: Vec::new(),
            rng: fastrand::Rng::with_seed(seed),
        }
    }

    pub(super) fn run(mut self) -> Report {
        let mut report = self.blank_report();
        memcpy::measure(&mut self, &mut report, |_, _| {}).unwrap();
        memset::measure(&mut self, &mut report, |_| {}).unwrap();
        if let Some(plan) = TuningPlan::of(&report, self.largest()) {
            plan.measure(&mut self, &mut report).unwrap();
        }
        // Within the format's limits, however much was measured again.
        Report::from_json(&report.to_json()).unwrap()
    }

    pub(super) fn run_quickly(mut self) -> Report {
        let mut report = self.blank_report();
        memcpy::measure_quickly(&mut self, &mut report, |_, _| {}).unwrap();
        report
    }

    fn blank_report(&self) -> Report {
        const ERMS: u32 = 1 << 9;
        let mut cpu = CpuFacts::default();
        let leaf = |leaf, eax, ebx| CpuidLeaf { leaf, eax, ebx, ..CpuidLeaf::default() };
        cpu.cpuid = vec![leaf(1, 0x00a2_0f10, 0), leaf(7, 0, ERMS)];
        let mut report = Report::new(uuid::Uuid::max(), jiff::civil::date(2026, 1, 1), "test", cpu);
        report.system.libc = Some(self.libc.facts());
        report
    }

    /// Over the vector loop's, outside every window.
    fn speed(&self, copier: Copier, case: &TimedCase) -> f64 {
        let (planted, size) = (&self.crossovers, case.size.0);
        let unread_head_start = if case.usage == Use::ThenRead { 1 } else { 4 };
        let wins = match copier {
            Copier::RepMovsb => match &planted.rep_movsb {
                Some(sizes) => sizes.contains(&size),
                None => return 1.0,
            },
            Copier::RepStosb => size >= planted.rep_stosb_from,
            Copier::NonTemporal | Copier::NonTemporal2Pages | Copier::NonTemporal4Pages => {
                size * unread_head_start >= planted.non_temporal_from
            }
            Copier::NonTemporalFill => size * unread_head_start >= planted.non_temporal_fill_from,
            _ => return 1.0,
        };
        if wins { 1.4 } else { 0.7 }
    }

    fn penalty(&self, copier: Copier, case: &TimedCase) -> f64 {
        let distance = case.distance.index() as f64;
        match copier {
            Copier::RepMovsb if self.window.contains(case.distance) => {
                let fades = self.libc.fades && case.copier == Copier::Libc;
                let fade = if fades { 1.0 + case.size.0 as f64 / 300_000.0 } else { 1.0 };
                1.0 + (self.slowdown - 1.0) / fade
            }
            Copier::NonTemporal2Pages | Copier::NonTemporal4Pages if distance > 0.0 => {
                self.interleaving_slowdown.powf(((600.0 - distance) / 280.0).clamp(0.0, 1.0))
            }
            _ => 1.0,
        }
    }

    /// One sample, in a process that has this `libc`.
    fn rate(&mut self, libc: &SimulatedLibc, case: &TimedCase) -> Rate {
        let copier = match case.copier {
            Copier::Libc => libc.copier(case.size),
            Copier::LibcFill => libc.filler(case.size),
            own => own,
        };
        let undisturbed = 50_000.0 * self.speed(copier, case) / self.penalty(copier, case);
        Rate::rounded(undisturbed / self.disturbance(case))
    }

    fn disturbance(&mut self, case: &TimedCase) -> f64 {
        let (spoilt_size, spoilt_left) = &mut self.spoilt_aligned;
        let is_aligned_libc = case.copier == Copier::Libc && case.distance == Distance::ZERO;
        if is_aligned_libc && case.size == *spoilt_size && *spoilt_left > 0 {
            *spoilt_left -= 1;
            return 20.0;
        }
        let noise = if self.stormy_samples > 0 { 0.85 } else { self.noise };
        self.stormy_samples = self.stormy_samples.saturating_sub(1);
        let interruption = if self.rng.f64() < noise { 1.0 + 9.0 * self.rng.f64() } else { 1.0 };
        interruption * (1.0 + 0.03 * self.rng.f64())
    }
}

impl Bench for Simulation {
    fn largest(&self) -> Size {
        Size::mib(64)
    }

    fn has_libc(&self) -> bool {
        true
    }

    fn sample(&mut self, case: &TimedCase, _: usize) -> io::Result<Rate> {
        Ok(self.rate(&self.libc.clone(), case))
    }

    fn worker_turn(&mut self, worker: usize, case: &TimedCase, _: usize) -> io::Result<u64> {
        let bytes = case.size.0 * case.calls.unwrap() as u64;
        Ok(1000 * bytes / u64::from(self.rate(&self.workers[worker].clone(), case).0))
    }

    fn worker_sweep(
        &mut self,
        worker: usize,
        copiers: &[Copier],
        size: Size,
    ) -> io::Result<Vec<Vec<Rate>>> {
        Self { libc: self.workers[worker].clone(), ..self.clone() }.sweep(copiers, size)
    }

    fn restart_workers(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn start_workers(&mut self, tunables: &[Option<&str>], _: Size) -> io::Result<()> {
        let start = |setting: &Option<&str>| self.libc.clone().under(setting.unwrap_or_default());
        self.workers = tunables.iter().map(start).collect();
        Ok(())
    }

    fn worker_instruction(&mut self, worker: usize, size: Size) -> io::Result<Instruction> {
        Ok(match self.workers[worker].copier(size) {
            Copier::RepMovsb => Instruction::RepMovsb,
            Copier::Vector => Instruction::Other,
            _ => Instruction::NonTemporalStore,
        })
    }
}
