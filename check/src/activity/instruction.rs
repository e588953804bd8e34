//! The program's own copies, recognised by the machine code around the instruction pointer.

use super::registers::SampledRegisters;
use crate::sample::{Copying, Length};
use offsetbench_measure::calibration::CopyMethod;

const PAGE: u64 = 4096;
/// More than the longest of glibc's non-temporal loops, which takes about 400 bytes.
const REACH: usize = 512;
/// With this flag set, `rep movs` runs downwards, and is slow at every distance.
const DIRECTION_FLAG: u64 = 1 << 10;

/// The code around the instruction pointer, which is at index `at`.
pub(crate) struct CodeAround {
    bytes: Vec<u8>,
    at: usize,
}

pub(crate) struct CopyInCode {
    pub(crate) copying: Copying,
    /// The instruction that stands for this copy.
    pub(crate) address: u64,
}

impl CodeAround {
    /// `read` fills as much of a buffer as it can from an address on, and gives how much that was.
    pub(crate) fn read(rip: u64, mut read: impl FnMut(u64, &mut [u8]) -> usize) -> Option<Self> {
        // The page before this one need not be mapped.
        [REACH, REACH.min((rip % PAGE) as usize)].into_iter().find_map(|at| {
            let mut bytes = vec![0; 2 * REACH];
            let len = read(rip.checked_sub(at as u64)?, &mut bytes);
            bytes.truncate(len);
            (len > at).then_some(Self { bytes, at })
        })
    }

    pub(crate) fn copy(&self, registers: &SampledRegisters) -> Option<CopyInCode> {
        self.rep_movs(registers).or_else(|| self.non_temporal(registers))
    }

    fn rep_movs(&self, registers: &SampledRegisters) -> Option<CopyInCode> {
        // An interrupt that arrives near the end of the copy is taken just after it.
        let just_ended = |len: usize| {
            let instruction = RepMovs::decode(&self.bytes[self.at.checked_sub(len)?..])?;
            (instruction.len == len && registers.rcx == 0).then_some((instruction, len))
        };
        let running = RepMovs::decode(&self.bytes[self.at..]).map(|instruction| (instruction, 0));
        let (instruction, behind) = running.or_else(|| just_ended(2)).or_else(|| just_ended(3))?;
        if registers.eflags & DIRECTION_FLAG != 0 {
            return None;
        }
        let left = registers.rcx.saturating_mul(instruction.width);
        let method =
            if instruction.width == 1 { CopyMethod::RepMovsb } else { CopyMethod::RepMovsq };
        // A `memcpy` keeps the destination in RAX, to return it, and leaves the size in RDX. musl's
        // copies the last few bytes apart.
        let end = registers.rdi.wrapping_add(left);
        let is_memcpy = end.wrapping_sub(registers.rax).abs_diff(registers.rdx) < 8;
        let length = if is_memcpy { Length::Whole(registers.rdx) } else { Length::Left(left) };
        Some(CopyInCode {
            copying: Copying::new(method, registers.rdi, registers.rsi, length),
            address: registers.rip - behind as u64,
        })
    }

    /// The loop of glibc 2.34 and later loads from several pages, advances RSI, stores to as many
    /// pages, advances RDI, and counts down in ECX. R10 holds how many such groups of pages are left.
    fn non_temporal(&self, registers: &SampledRegisters) -> Option<CopyInCode> {
        let body = self.enclosing_loop()?;
        let code = &self.bytes[body.clone()];
        let stores_ahead =
            |pages| code.windows(6).any(|code| is_streaming_store_ahead(code, pages));
        if !stores_ahead(1) {
            return None;
        }
        let (method, pages) = match stores_ahead(3) {
            true => (CopyMethod::NonTemporal4Pages, 4),
            false => (CopyMethod::NonTemporal2Pages, 2),
        };
        let (source_step_at, step) = find_step(code, SUBTRACT_FROM_RSI)?;
        let (destination_step_at, _) = find_step(code, SUBTRACT_FROM_RDI)?;
        let at = self.at - body.start;
        let source_is_ahead = source_step_at < at && at <= destination_step_at;
        let source = registers.rsi.wrapping_sub(if source_is_ahead { step } else { 0 });
        // RAX holds the start of the destination, and RDX the bytes that follow the last group.
        let group = pages * PAGE;
        let groups =
            (registers.rdi.wrapping_sub(registers.rax) / group).saturating_add(registers.r10);
        let length =
            Length::Whole(groups.saturating_mul(group).saturating_add(registers.rdx % group));
        Some(CopyInCode {
            copying: Copying::new(method, registers.rdi, source, length),
            address: registers.rip - at as u64,
        })
    }

    /// The loop around the instruction pointer that ends in `dec ecx` and a long `jne`.
    fn enclosing_loop(&self) -> Option<std::ops::Range<usize>> {
        const CLOSING_LEN: usize = 8;
        (self.at.saturating_sub(2)..self.bytes.len()).find_map(|index| {
            let &[0xff, 0xc9, 0x0f, 0x85, a, b, c, d, ..] = &self.bytes[index..] else {
                return None;
            };
            let end = index + CLOSING_LEN;
            let start = end.checked_add_signed(i32::from_le_bytes([a, b, c, d]) as isize)?;
            (start <= self.at).then_some(start..end)
        })
    }
}

struct RepMovs {
    /// Of the instruction.
    len: usize,
    /// Of each element that it moves.
    width: u64,
}

impl RepMovs {
    fn decode(code: &[u8]) -> Option<Self> {
        let (len, width) = match code {
            [0xf3, 0xa4, ..] => (2, 1),
            [0xf3, 0x40..=0x4f, 0xa4, ..] => (3, 1),
            [0x66, 0xf3, 0xa5, ..] | [0xf3, 0x66, 0xa5, ..] => (3, 2),
            [0xf3, 0xa5, ..] => (2, 4),
            [0xf3, 0x48..=0x4f, 0xa5, ..] => (3, 8),
            _ => return None,
        };
        Some(Self { len, width })
    }
}

/// The end of a `movntdq` to `[rdi + pages * 4096]`, in any of its encodings.
fn is_streaming_store_ahead(code: &[u8], pages: u8) -> bool {
    const ANY_REGISTER: u8 = 0b0011_1000;
    match *code {
        [0xe7, operands, 0x00, high, 0x00, 0x00] if operands & !ANY_REGISTER == 0x87 => {
            high == pages << 4
        }
        // AVX-512 counts a one-byte displacement in vectors, which reaches the next page only.
        [0xe7, operands, 0x40, ..] => pages == 1 && operands & !ANY_REGISTER == 0x47,
        _ => false,
    }
}

const SUBTRACT_FROM_RSI: u8 = 0xee;
const SUBTRACT_FROM_RDI: u8 = 0xef;

/// Where a register is advanced by subtracting a negative number, and by how much.
fn find_step(code: &[u8], operation: u8) -> Option<(usize, u64)> {
    code.windows(7).enumerate().find_map(|(index, instruction)| {
        let subtracted = match *instruction {
            [0x48, 0x83, found, byte, ..] if found == operation => i32::from(byte as i8),
            [0x48, 0x81, found, a, b, c, d] if found == operation => {
                i32::from_le_bytes([a, b, c, d])
            }
            _ => return None,
        };
        Some((index, subtracted.unsigned_abs().into()))
    })
}
