//! What generated code uses. None of it is public API: it may change in any release.

#![allow(missing_docs)]

pub use crate::model::event::Gate;
pub use crate::model::rank::Rank;
pub use crate::model::site::check::{check_flattened, check_list};
pub use crate::model::site::flatten::{
    Flatten, Part, count, join, join_values, names, write_object,
};
pub use crate::model::site::{Definition, FieldDef, Site};
pub use crate::model::value::adapt::{
    Peel, Serialize, Serialized, debug, deferred, display, serde,
};
pub use crate::model::value::find_error::{FindError, error};
pub use crate::model::value::{Reader, Value};
pub use crate::{__register as register, __without_serde as without_serde};
pub use crate::{LogContext, LogEvent, LogValue, Shape, ValueWriter};
pub use core::fmt::{Debug, Display};
pub use core::option::Option::{self, None, Some};
pub use core::primitive::{bool, usize};
pub use core::{concat, error::Error, file, line, module_path};
pub use tracing::Level;

pub mod shape {
    pub use crate::model::value::field_shapes::{any, object, open, redacted, returned_by, text};
}

/// The sites of one type, as the catalog finds them.
#[cfg(feature = "catalog")]
pub struct Registration(pub &'static [Site]);

#[cfg(feature = "catalog")]
inventory::collect!(Registration);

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
