//! What a report may hold. Each limit is several times what the client produces.

/// Bytes of JSON, after inflating.
pub const REPORT_BYTES: usize = 4 << 20;
/// Bytes in a line of a site's dump: a report, and its summary.
pub const DUMP_LINE_BYTES: usize = REPORT_BYTES + (1 << 20);
/// Characters in any string.
pub const TEXT_CHARS: usize = 200;
pub const CPUID_LEAVES: usize = 128;
pub const SWEEPS: usize = 32;
pub const POINTS: usize = 8192;
/// Samples in one point, and rounds in one case of a trial.
pub const SAMPLES: usize = 256;
pub const SKIPPED: usize = 128;
pub const COUNTERS: usize = 128;
/// Characters in the name of a trial's file, and in the tunables of one of its sides.
pub const FILE_NAME_CHARS: usize = 64;
pub const TUNABLES_CHARS: usize = 500;
/// Bytes in one copy.
pub const COPY_BYTES: u64 = 1 << 36;
/// Windows, or ranges of sizes, in one verdict. The last of them takes in any further ones.
pub const RANGES: usize = 16;
