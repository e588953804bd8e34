#![no_main]

use offsetbench_report::cpu::{Signature, identify};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(pasted) = identify(bytes) {
        assert_eq!(Signature::from_slug(&pasted.signature.to_string()), Some(pasted.signature));
    }
});
