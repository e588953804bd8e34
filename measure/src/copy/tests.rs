use rustix::mm::{MprotectFlags, mprotect};

use super::fill::FillFn;
use super::isa::Isa;
use super::routine::CopyFn;
use super::trace::Instruction;
use crate::memory::{PAGE, Pages};

const ROOM: usize = 5 * PAGE;

/// `ROOM` bytes between two pages that fault when touched.
fn guarded() -> Pages {
    let mut pages = Pages::touched(ROOM + 2 * PAGE).unwrap();
    pages.fill_with(|| fastrand::u8(..));
    for guard in [0, PAGE + ROOM] {
        // SAFETY: the page is part of `pages`, and only a faulty routine touches it again.
        unsafe { mprotect(pages.as_mut_ptr().add(guard).cast(), PAGE, MprotectFlags::empty()) }
            .unwrap();
    }
    pages
}

#[test]
fn every_routine_copies_exactly_its_bytes() {
    fastrand::seed(1);
    let mut routines = vec![CopyFn::REP_MOVSB, CopyFn::REP_MOVSQ, CopyFn::libc().unwrap()];
    routines.extend(Isa::supported().flat_map(|isa| {
        [isa.vector(), isa.non_temporal(), isa.non_temporal_2_pages(), isa.non_temporal_4_pages()]
    }));
    let (source, mut target) = (guarded(), guarded());
    let (source, target) = (&source[PAGE..][..ROOM], &mut target[PAGE..][..ROOM]);
    let background = target.to_vec();

    for len in
        (0..=1100).chain([2047, 2048, 2113, 4095, 4096, 4097, 8191, 8256, 12345, 16448, 20001])
    {
        let last = ROOM - len;
        // Against each guard, and at distances on both sides of the switch to copying backwards.
        let mut places =
            vec![(0, 0), (last, last), (0, last), (last, 0), (0, 1), (3, 34), (7, 262), (7, 263)];
        places.push((fastrand::usize(..=last), fastrand::usize(..=last)));
        for (from, to) in places {
            let mut expected = background.clone();
            expected[to..][..len].copy_from_slice(&source[from..][..len]);
            for (index, routine) in routines.iter().enumerate() {
                target.copy_from_slice(&background);
                routine.repeat(&mut target[to..][..len], &source[from..][..len], 1);
                assert!(*target == expected, "routine {index}: {len} bytes from {from} to {to}");
            }
        }
    }
}

#[test]
fn every_fill_sets_exactly_its_bytes() {
    let mut fills = vec![FillFn::REP_STOSB, FillFn::libc().unwrap()];
    fills.extend(Isa::supported().flat_map(|isa| [isa.vector_fill(), isa.non_temporal_fill()]));
    let mut target = guarded();
    let target = &mut target[PAGE..][..ROOM];
    for len in (0..=700).chain([4095, 4096, 12345]) {
        for start in [0, 1, 31, 64, ROOM - len] {
            let mut expected = vec![9; ROOM];
            expected[start..][..len].fill(200);
            for (index, fill) in fills.iter().enumerate() {
                target.fill(9);
                fill.repeat(&mut target[start..][..len], 200, 1);
                assert!(*target == expected, "fill {index}: {len} bytes at {start}");
            }
        }
    }
}

#[test]
fn tracing_tells_the_ways_to_copy_apart() {
    let (source, mut target) = (guarded(), guarded());
    let (source, target) = (&source[PAGE..][..ROOM], &mut target[PAGE..][..ROOM]);
    for len in [2048, 3 * PAGE] {
        let mut trace = |routine: CopyFn| routine.instruction(target, &source[..len]).unwrap();
        assert_eq!(trace(CopyFn::REP_MOVSB), Instruction::RepMovsb);
        assert_eq!(trace(CopyFn::REP_MOVSQ), Instruction::Other);
        for isa in Isa::supported() {
            assert_eq!(trace(isa.vector()), Instruction::Other);
            assert_eq!(trace(isa.non_temporal()), Instruction::NonTemporalStore);
        }
    }
}
