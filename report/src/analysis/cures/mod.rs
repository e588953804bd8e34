//! The settings that keep copies out of a window, and what a run saw them do.

pub(super) mod cure;
pub(super) mod in_force;
pub(super) mod rates;
pub(super) mod setting;
pub(super) mod tunable;
pub(super) mod tuning;
