//! What the server knows of a visitor, and the share of the machine that their network gets.

pub(crate) mod cores;
pub(crate) mod quota;
pub(crate) mod secrets;
