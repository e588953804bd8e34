//! What a thread was doing: copying, and then how and at what distance, or something else.

mod call;
mod descriptor;
mod instruction;
mod kernel;
mod registers;
mod stopped;
mod transfer;

pub(super) use self::call::SystemCall;
pub(super) use self::descriptor::{FileKind, OpenFile};
pub(super) use self::instruction::CodeAround;
pub(super) use self::kernel::{in_kernel, kernel_copy};
pub(super) use self::registers::SampledRegisters;
pub(super) use self::stopped::Stopped;
pub(super) use self::transfer::{Buffer, buffers_at};
