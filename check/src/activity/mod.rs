//! What a thread was doing: copying, and then how and at what distance, or something else.

mod instruction;
mod kernel;
mod registers;

pub(crate) use self::instruction::CodeAround;
pub(crate) use self::kernel::{in_kernel, kernel_copy};
pub(crate) use self::registers::SampledRegisters;
