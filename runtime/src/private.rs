//! What generated code, `logevent-kube` and the tool use. None of it is public API: it may change in
//! any release, so each of them pins this crate's version.

#![allow(missing_docs)]

pub use crate::event::Site;
pub use crate::event::dispatch::Parent;
pub use crate::event::emit::{Gate, Severity, any_site, more_severe};
pub use crate::event::inline::{Argument, AsArgument, Call, Pick, emit as emit_inline, is_wanted};
pub use crate::event::site::{AnnouncementDef, Definition, MetricDef, MetricKind};
#[cfg(feature = "metrics")]
pub use crate::metric::{EventMetrics, Labels, Registered, label};
pub use crate::value::capture::find_error::{FindError, error};
pub use crate::value::capture::hex::{Bytes, hex};
pub use crate::value::capture::measure::{Measure, measure_with};
pub use crate::value::capture::{Peel, Serialize, debug, deferred, display, error_text};
pub use crate::value::capture::{Serialized, serde, write_inner, write_made};
pub use crate::value::check::{check_flattened, check_label, check_list};
pub use crate::value::error_chain::write_error;
pub use crate::value::fields::{REDACTED, wants, write_nested, write_others};
pub use crate::value::flatten::{Flatten, Part, count, join, names, numbered, offset};
pub use crate::value::flatten::{write_object, write_variant};
pub use crate::value::{FieldDef, Fields, Rank, Slot};
pub use crate::{
    __if_metrics as if_metrics, __prefixed as prefixed, __register as register,
    __register_call as register_call, __register_redactions as register_redactions,
    __without_serde as without_serde,
};
pub use crate::{KRef, LogContext, LogEvent, LogValue, Shape, ValueWriter};
pub use core::fmt::{Debug, Display};
pub use core::ops::Fn;
pub use core::option::Option::{self, None, Some};
pub use core::primitive::{bool, f64, str, u8, usize};
pub use core::{concat, error::Error, file, format_args, line, module_path, time::Duration};
pub use logevent_macros::inline;
pub use tracing::Level;

pub mod shape {
    pub use crate::value::capture::shapes::{
        any, object, open, redacted, returned_by, text, variant,
    };
}

pub mod prefix {
    pub use crate::value::prefix::{fields, keys, len};
}

/// For `#[derive(FromLine)]`.
#[cfg(feature = "read")]
pub mod read {
    pub use crate::read::derived::*;
}

/// For the `logevent` tool.
#[cfg(feature = "read")]
pub mod tool {
    #[cfg(feature = "catalog")]
    pub use crate::contract::infer::Events;
    pub use crate::read::tool::*;

    #[cfg(feature = "catalog")]
    pub mod check {
        pub use crate::contract::check_log::*;
    }
}

/// For `logevent-kube`.
#[cfg(all(feature = "controller", feature = "logger"))]
pub mod kube {
    pub use crate::changes::detector;
    pub use crate::event::announce::Announcement;
    pub use crate::logger::subscriber::attached::{attach, attached};
    #[cfg(feature = "metrics")]
    pub use crate::metric::start as start_metrics;
    pub use crate::sink::lost_lines;
    pub use crate::value::error_chain::unprinted;
    pub use crate::value::secrets::{kube::decode_message, without_secrets};
}

#[cfg(feature = "catalog")]
pub use crate::contract::Registration;
#[cfg(feature = "serde")]
pub use crate::value::secrets::redactions::Redactions;
#[cfg(any(feature = "serde", feature = "metrics"))]
pub use inventory::submit;

// These are macros so that this crate's features decide what they give, not the user's.

#[cfg(feature = "catalog")]
#[doc(hidden)]
#[macro_export]
macro_rules! __register {
    ($sites:expr) => {
        $crate::__private::submit!($crate::__private::Registration($sites));
    };
}

#[cfg(not(feature = "catalog"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __register {
    ($sites:expr) => {};
}

#[cfg(feature = "catalog")]
#[doc(hidden)]
#[macro_export]
macro_rules! __register_call {
    ($call:expr) => {
        $crate::__private::submit!($call);
    };
}

#[cfg(not(feature = "catalog"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __register_call {
    ($call:expr) => {};
}

#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __register_redactions {
    ($redactions:expr) => {
        $crate::__private::submit!($redactions);
    };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __register_redactions {
    ($redactions:expr) => {};
}

#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __without_serde {
    ($($error:tt)*) => {};
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __without_serde {
    ($($error:tt)*) => { $($error)* };
}

#[cfg(feature = "metrics")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_metrics {
    ({ $($with:tt)* } else $without:tt) => {
        $($with)*
    };
}

#[cfg(not(feature = "metrics"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_metrics {
    ($with:tt else { $($without:tt)* }) => {
        $($without)*
    };
}
