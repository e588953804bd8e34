//! A cohort's advice on glibc's thresholds.

mod advice;
mod count;
mod histogram;
mod placings;
mod rows;
mod voices;

pub(crate) use self::advice::ValueAdvice;
pub(crate) use self::count::ThresholdCount;
pub(super) use self::placings::{Placings, RunThresholds};
pub(crate) use self::rows::ThresholdRow;
pub(super) use self::rows::threshold_rows;
