//! The real binary, alone or against a scripted server. The server's tests drive the two together.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod check;
mod conditions;
mod deleting;
mod findings;
mod fleet;
mod harness;
mod measuring;
mod mock;
mod moving;
mod released_state;
mod running;
mod showing;
mod trials;
mod uploading;
