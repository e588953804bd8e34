//! The kernel's records, reduced to what is used.

use libc::pid_t;
use perf_event::data::endian::Native;
use perf_event::data::parse::{ParseConfig, Parser};
use perf_event::data::{self, SampleRegsAbi};

use crate::activity::SampledRegisters;
use crate::stack::Mapping;

/// RAX, RCX, RDX, RSI, RDI, RBP, RSP, RIP and the flags, by perf's numbers, and then R10.
pub(super) const REGISTERS: u64 = 0b11_1111_1101 | 1 << 18;
/// The types of records.
const LOST: u32 = 2;
const COMM: u32 = 3;
const FORK: u32 = 7;
const SAMPLE: u32 = 9;
const MMAP2: u32 = 10;
/// Marks a new name that comes from an `execve`.
const COMM_EXEC: u16 = 1 << 13;

pub(super) enum PerfRecord {
    Tick(Box<Tick>),
    Mapped {
        pid: pid_t,
        mapping: Mapping,
    },
    Executed {
        pid: pid_t,
        name: String,
    },
    /// For a new thread, both ids are the same.
    Forked {
        pid: pid_t,
        parent: pid_t,
    },
    /// A ring was full, and at least this many records were dropped.
    Lost {
        records: u64,
    },
}

pub(super) struct Tick {
    /// 0 for a process outside our namespace.
    pub(super) pid: pid_t,
    pub(super) tid: pid_t,
    /// In the program or in the kernel.
    pub(super) interrupted: SampledRegisters,
    /// As the program last had them. Absent for a thread of the kernel.
    pub(super) program: Option<SampledRegisters>,
    pub(super) is_32_bit: bool,
    pub(super) stack: Vec<u8>,
}

impl PerfRecord {
    /// The crate's own `parse_record` would bring in a parser for every other type of record.
    pub(super) fn with_time(
        raw: &perf_event::Record<'_>,
        config: &ParseConfig<Native>,
    ) -> Option<(u64, Self)> {
        let bytes = raw.to_contiguous();
        if raw.ty() == SAMPLE {
            let sample: data::Sample = Parser::new(&*bytes, config.clone()).parse().ok()?;
            return Some((sample.time()?, Self::Tick(Box::new(Tick::of(&sample)?))));
        }
        // Any other record ends with its thread's ids and its time.
        let (body, time) = bytes.split_last_chunk()?;
        let (body, _ids) = body.split_last_chunk::<8>()?;
        let mut parser = Parser::new(body, config.clone());
        let record = match raw.ty() {
            MMAP2 => {
                let new: data::Mmap2 = parser.parse().ok()?;
                let mapping = Mapping {
                    addresses: new.addr..new.addr.checked_add(new.len)?,
                    file_offset: new.pgoff,
                    device: (new.maj()?, new.min()?),
                    inode: new.ino()?,
                    path: String::from_utf8_lossy(&new.filename).into_owned(),
                };
                Self::Mapped { pid: new.pid as pid_t, mapping }
            }
            COMM if raw.misc() & COMM_EXEC != 0 => {
                let new: data::Comm = parser.parse().ok()?;
                let name = String::from_utf8_lossy(&new.comm).into_owned();
                Self::Executed { pid: new.pid as pid_t, name }
            }
            FORK => {
                let new = parser.parse::<data::Fork>().ok()?;
                Self::Forked { pid: new.pid as pid_t, parent: new.ppid as pid_t }
            }
            LOST => Self::Lost { records: parser.parse::<data::Lost>().ok()?.lost },
            _ => return None,
        };
        Some((u64::from_ne_bytes(*time), record))
    }
}

impl Tick {
    fn of(sample: &data::Sample<'_>) -> Option<Self> {
        let program = sample.regs_user().filter(|all| all.abi != SampleRegsAbi::NONE);
        Some(Self {
            pid: sample.pid()? as pid_t,
            tid: sample.tid()? as pid_t,
            interrupted: registers(sample.regs_intr().or(program)?)?,
            program: program.and_then(registers),
            is_32_bit: program.is_some_and(|all| all.abi == SampleRegsAbi::ABI_32),
            stack: sample.stack_user().unwrap_or_default().to_vec(),
        })
    }
}

fn registers(all: &data::Registers<'_>) -> Option<SampledRegisters> {
    let &[rax, rcx, rdx, rsi, rdi, rbp, rsp, rip, eflags, r10] = &*all.regs else { return None };
    Some(SampledRegisters { rip, rsp, rbp, rsi, rdi, rax, rcx, rdx, r10, eflags })
}
