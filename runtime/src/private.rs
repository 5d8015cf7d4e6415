//! What generated code uses. None of it is public API: it may change in any release.

#![allow(missing_docs)]

#[cfg(feature = "metrics")]
pub use crate::counter::{Counter, LABEL, Labels};
pub use crate::model::error_chain::{unprinted, write_error};
pub use crate::model::event::{Gate, Severity};
pub use crate::model::fields::{REDACTED, wants, write_nested, write_others};
pub use crate::model::inline::{Call, Pick};
pub use crate::model::site::Definition;
pub use crate::model::site::check::{check_flattened, check_label, check_list};
pub use crate::model::site::flatten::{Flatten, Part, count, join, names, offset, write_object};
pub use crate::model::value::adapt::{Peel, Serialize, debug, deferred, display, error_text};
pub use crate::model::value::adapt::{Serialized, serde, write_inner, write_made};
pub use crate::model::value::find_error::{FindError, error};
pub use crate::model::value::hex::{Bytes, hex};
pub use crate::model::{FieldDef, Fields, Rank, Site, Slot};
pub use crate::{
    __if_metrics as if_metrics, __register as register, __register_call as register_call,
    __without_serde as without_serde,
};
pub use crate::{KRef, LogContext, LogEvent, LogValue, Shape, ValueWriter};
pub use core::fmt::{Debug, Display};
pub use core::option::Option::{self, None, Some};
pub use core::primitive::{bool, f64, str, u8, usize};
pub use core::{concat, error::Error, file, format_args, line, module_path, time::Duration};
pub use logevent_macros::inline;
pub use tracing::{Level, event};

pub mod shape {
    pub use crate::model::value::field_shapes::{any, object, open, redacted, returned_by, text};
}

/// The sites of one type, as the catalog finds them.
#[cfg(feature = "catalog")]
pub struct Registration(pub &'static [Site]);

#[cfg(feature = "catalog")]
inventory::collect!(Registration);

#[cfg(feature = "catalog")]
inventory::collect!(Call);

#[cfg(feature = "catalog")]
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
    ($with:tt else $without:tt) => {
        $with
    };
}

#[cfg(not(feature = "metrics"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_metrics {
    ($with:tt else $without:tt) => {
        $without
    };
}
