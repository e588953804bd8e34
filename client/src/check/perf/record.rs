//! The kernel's records, reduced to what is used.

use libc::pid_t;
use perf_event::data::{self, SampleRegsAbi};

use crate::check::activity::Registers;
use crate::check::stack::Mapping;

/// RCX, RDX, RSI, RDI, RBP, RSP, RIP and the flags, by perf's numbers, and then R10.
pub(super) const REGISTERS: u64 = 0b11_1111_1100 | 1 << 18;
const COMM_EXEC: u16 = 1 << 13;

pub(super) enum Record {
    Tick(Box<Tick>),
    Mapped {
        pid: pid_t,
        mapping: Mapping,
    },
    Executed {
        pid: pid_t,
        name: String,
    },
    Forked {
        pid: pid_t,
        parent: pid_t,
    },
    /// A ring was full.
    Lost,
}

pub(super) struct Tick {
    /// 0 for a process outside our namespace.
    pub(super) pid: pid_t,
    pub(super) tid: pid_t,
    /// In the program or in the kernel.
    pub(super) interrupted: Registers,
    /// As the program last had them. Absent for a thread of the kernel.
    pub(super) program: Option<Registers>,
    pub(super) is_32_bit: bool,
    pub(super) stack: Vec<u8>,
}

impl Record {
    pub(super) fn with_time(raw: &perf_event::Record<'_>) -> Option<(u64, Self)> {
        let record = match raw.parse_record().ok()? {
            data::Record::Sample(sample) => {
                return Some((sample.time()?, Self::Tick(Box::new(Tick::of(&sample)?))));
            }
            data::Record::Mmap2(new) => Self::Mapped {
                pid: new.pid as pid_t,
                mapping: Mapping {
                    addresses: new.addr..new.addr.checked_add(new.len)?,
                    file_offset: new.pgoff,
                    device: (new.maj()?, new.min()?),
                    inode: new.ino()?,
                    path: String::from_utf8_lossy(&new.filename).into_owned(),
                },
            },
            data::Record::Comm(new) if raw.misc() & COMM_EXEC != 0 => {
                let name = String::from_utf8_lossy(&new.comm).into_owned();
                Self::Executed { pid: new.pid as pid_t, name }
            }
            data::Record::Fork(new) if new.pid != new.ppid => {
                Self::Forked { pid: new.pid as pid_t, parent: new.ppid as pid_t }
            }
            data::Record::Lost(_) => Self::Lost,
            _ => return None,
        };
        // Any other record than a sample has the time at its end.
        Some((u64::from_ne_bytes(*raw.to_contiguous().last_chunk()?), record))
    }
}

impl Tick {
    fn of(sample: &data::Sample<'_>) -> Option<Self> {
        let program = sample.regs_user().filter(|all| all.abi != SampleRegsAbi::NONE);
        Some(Self {
            pid: sample.pid()? as pid_t,
            tid: sample.tid()? as pid_t,
            interrupted: registers(sample.regs_intr()?)?,
            program: program.and_then(registers),
            is_32_bit: program.is_some_and(|all| all.abi == SampleRegsAbi::ABI_32),
            stack: sample.stack_user().unwrap_or_default().to_vec(),
        })
    }
}

fn registers(all: &data::Registers<'_>) -> Option<Registers> {
    let &[rcx, rdx, rsi, rdi, rbp, rsp, rip, eflags, r10] = &*all.regs else { return None };
    Some(Registers { rip, rsp, rbp, rsi, rdi, rcx, rdx, r10, eflags })
}
