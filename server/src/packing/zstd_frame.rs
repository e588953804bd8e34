//! Any bytes, in zstd.

use std::cell::RefCell;

use anyhow::Result;
use zstd::bulk::Compressor;

/// Higher levels gain little on what is stored, and each thread would keep larger tables.
const LEVEL: i32 = 1;
const BELIEVED_BYTES: u64 = 16 << 20;

pub(crate) fn pack(bytes: &[u8]) -> Vec<u8> {
    thread_local! {
        // Kept between calls, because its tables are larger than a report.
        static COMPRESSOR: RefCell<Compressor<'static>> =
            RefCell::new(Compressor::new(LEVEL).expect("the level exists"));
    }
    COMPRESSOR
        .with_borrow_mut(|compressor| compressor.compress(bytes))
        .expect("compressing into memory cannot fail")
}

pub(crate) fn unpack(packed: &[u8]) -> Result<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(packed).ok().flatten();
    // A damaged frame can claim any size, and must not be given that much memory.
    Ok(match size.filter(|size| *size <= BELIEVED_BYTES) {
        Some(size) => zstd::bulk::decompress(packed, size.try_into()?)?,
        None => zstd::decode_all(packed)?,
    })
}
