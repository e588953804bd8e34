#![no_main]

// Building the whole server for this folder would bring in all of its dependencies.
#[allow(dead_code, unused_imports, reason = "the rest of the lookup uses those")]
#[path = "../../server/src/lookup/paste/mod.rs"]
mod paste;

use offsetbench_report::cpu::Signature;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for signature in paste::Paste::read(bytes).signatures {
        assert_eq!(Signature::from_slug(&signature.to_string()), Some(signature));
    }
});
