//! Carries on the system calls that were broken only because the thread is traced.
//!
//! Two things wake a traced thread that would not wake another: the tracer's interrupt, and a
//! signal that the program ignores. A call then fails with EINTR, or returns with part of its work
//! done. The tracer has the thread make the `rest` of it, ends a `wait` when it was first due, and
//! hands the program the result that the whole call would have had.

mod rest;
mod resumption;
mod wait;

pub(super) use self::resumption::{Beginning, CallState, Resumption};
