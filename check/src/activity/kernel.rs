//! The kernel's copies to and from a program, seen from inside, whatever call they belong to.

use super::registers::SampledRegisters;
use crate::sample::{Copying, Length};
use offsetbench_measure::calibration::CopyMethod;

/// Under SMAP, the kernel sets this flag for just as long as it touches a program's memory.
const ALIGNMENT_CHECK: u64 = 1 << 18;
/// No program has memory below this, so a smaller number is a length.
const LOWEST_ADDRESS: u64 = 64 << 10;
const KERNEL_STACK: u64 = 32 << 10;

pub(crate) fn in_kernel(address: u64) -> bool {
    address >> 63 == 1
}

/// `program` holds the registers with which the thread entered the kernel.
pub(crate) fn kernel_copy(
    kernel: &SampledRegisters,
    program: &SampledRegisters,
) -> Option<Copying> {
    let (method, programs, kernels) = match (in_kernel(kernel.rdi), in_kernel(kernel.rsi)) {
        (false, true) => (CopyMethod::KernelRead, kernel.rdi, kernel.rsi),
        (true, false) => (CopyMethod::KernelWrite, kernel.rsi, kernel.rdi),
        _ => return None,
    };
    // A pointer to the stack is a call's small argument, or is left over while zeros are stored.
    let is_on_stack = kernels.abs_diff(kernel.rsp) < KERNEL_STACK;
    if kernel.eflags & ALIGNMENT_CHECK == 0 || programs < LOWEST_ADDRESS || is_on_stack {
        return None;
    }
    // Most calls take the buffer second and its length third.
    let is_in_buffer = programs.wrapping_sub(program.rsi) <= program.rdx;
    let length = if is_in_buffer { Length::Whole(program.rdx) } else { Length::Left(kernel.rcx) };
    Some(Copying::new(method, kernel.rdi, kernel.rsi, length))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE_CACHE: u64 = 0xffff_8881_0000_0800;
    const STACK: u64 = 0xffff_c900_0001_3d00;
    const BUFFER: u64 = 0x7f00_0000_0010;

    fn seen(rdi: u64, rsi: u64, eflags: u64) -> Option<(CopyMethod, usize, Length)> {
        let kernel = SampledRegisters {
            rdi,
            rsi,
            eflags,
            rsp: STACK,
            rcx: 2048,
            ..SampledRegisters::default()
        };
        let program = SampledRegisters { rsi: BUFFER, rdx: 65536, ..SampledRegisters::default() };
        kernel_copy(&kernel, &program).map(|copy| (copy.method, copy.distance.index(), copy.length))
    }

    #[test]
    fn the_distance_and_the_direction_are_read_from_the_registers() {
        let (inside, elsewhere) = (BUFFER + 0x800, BUFFER + 0x10_0800);
        let (read, write) = (CopyMethod::KernelRead, CopyMethod::KernelWrite);
        assert_eq!(
            seen(inside, PAGE_CACHE, ALIGNMENT_CHECK),
            Some((read, 16, Length::Whole(65536)))
        );
        assert_eq!(
            seen(PAGE_CACHE, elsewhere, ALIGNMENT_CHECK),
            Some((write, 4080, Length::Left(2048)))
        );
    }

    #[test]
    fn other_work_of_the_kernel_is_no_copy() {
        assert_eq!(seen(BUFFER, PAGE_CACHE, 0), None);
        assert_eq!(seen(PAGE_CACHE + 16, PAGE_CACHE, ALIGNMENT_CHECK), None);
        assert_eq!(seen(BUFFER, STACK + 64, ALIGNMENT_CHECK), None);
        assert_eq!(seen(PAGE_CACHE, 4080, ALIGNMENT_CHECK), None);
    }
}
