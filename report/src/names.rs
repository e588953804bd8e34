//! Suites, routines and variants are open sets: an older server must keep a newer client's extras.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::{Text, visible};

macro_rules! open_name {
    ($(#[$doc:meta])* $name:ident { $($(#[$known_doc:meta])* $known:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(from = "Text")]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
        pub struct $name(Cow<'static, str>);

        impl $name {
            $($(#[$known_doc])* pub const $known: Self = Self::new($text);)*

            pub const fn new(name: &'static str) -> Self {
                Self(Cow::Borrowed(name))
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<Text> for $name {
            fn from(text: Text) -> Self {
                Self(Cow::Owned(text.into()))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&visible(&self.0))
            }
        }
    };
}

open_name! {
    /// A group of measurements. Only the suites that the analysis reads are named here.
    Suite {
        MEMCPY = "memcpy",
        OFFSET_READ = "offset-read",
        MEMSET = "memset",
        ALL_CORES = "all-cores",
        /// Only clients before 0.2 have this one.
        LARGE_COPY = "large-copy",
    }
}

open_name! {
    /// A way to copy.
    Routine {
        REP_MOVSB = "rep_movsb",
        REP_MOVSQ = "rep_movsq",
        /// The client's own vector loop: the control.
        VECTOR = "vector",
        /// Non-temporal stores, one page at a time.
        NON_TEMPORAL = "non_temporal",
        /// Non-temporal stores to two or four pages in turn, as glibc makes them.
        NON_TEMPORAL_2_PAGES = "non_temporal_2_pages",
        NON_TEMPORAL_4_PAGES = "non_temporal_4_pages",
        /// The host's dynamically linked `memcpy`.
        LIBC = "libc",
        /// glibc's `memcpy` with `rep movsb` tuned on, and tuned off. Clients before 0.2 timed these.
        LIBC_MOVSB = "libc_movsb",
        LIBC_VECTOR = "libc_vector",
        /// glibc's `memcpy` where it uses its non-temporal loop.
        LIBC_NON_TEMPORAL = "libc_non_temporal",
        READ = "read",
        /// A `read()` so short that it shows the call's own cost.
        READ_CALL = "read_call",
        WRITE = "write",
        REP_STOSB = "rep_stosb",
        VECTOR_FILL = "vector_fill",
        NON_TEMPORAL_FILL = "non_temporal_fill",
        /// The host's dynamically linked `memset`.
        LIBC_FILL = "libc_fill",
        /// Named among the things left out when no cure could be tried.
        CURE = "cure",
        /// Named among the things left out when a line of tunables could not be tried.
        TUNING = "tuning",
        /// Named among the things left out by a quick run.
        FULL_LADDER = "full_ladder",
    }
}

open_name! {
    /// A condition that sets a measurement apart from the plain one.
    Variant {
        /// Into memory that was never touched.
        FRESH = "fresh",
        /// The "before" of a cure for the window of `rep movsb`.
        UNTUNED = "untuned",
        /// The "before" of a cure for both windows.
        BEFORE_BOTH = "before_both",
        /// Without and with the line in the report's `tuning`, repeated and with the destination read.
        BEFORE_TUNING = "before_tuning",
        UNDER_TUNING = "under_tuning",
        BEFORE_TUNING_THEN_READ = "before_tuning_then_read",
        UNDER_TUNING_THEN_READ = "under_tuning_then_read",
        /// Non-temporal stores at a size far below any threshold.
        FORCED = "forced",
        /// A large copy, with glibc's non-temporal threshold as it is, or lowered beneath the size.
        OWN_THRESHOLD = "own_threshold",
        LOWERED_THRESHOLD = "lowered_threshold",
        /// How clients before 0.2 marked a slow rung of libc's non-temporal loop.
        PAST_THRESHOLD = "past_threshold",
        /// Aligned, outside every window, again and again on the same buffers.
        REPEATED = "repeated",
        /// The same, with the destination read after each call.
        THEN_READ = "then_read",
        /// Those two, with other alignments in each round.
        RANDOM = "random",
        RANDOM_THEN_READ = "random_then_read",
        /// Those two, filling with zeros.
        ZERO = "zero",
        ZERO_THEN_READ = "zero_then_read",
    }
}

impl Variant {
    const SUSTAINED: &str = "sustained_";

    /// The same condition, in samples that are long enough for a vector loop to reach its pace.
    /// Clients up to 0.1.1 took shorter ones, which favour `rep` instructions.
    pub fn sustained(&self) -> Self {
        Self(Cow::Owned(format!("{}{}", Self::SUSTAINED, self.0)))
    }

    /// Whether this is `condition`, in samples of either length.
    pub(crate) fn is_condition(&self, condition: &Self) -> bool {
        self.0.strip_prefix(Self::SUSTAINED).unwrap_or(&self.0) == condition.0
    }
}
