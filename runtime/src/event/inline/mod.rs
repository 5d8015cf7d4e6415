//! What a call of [`info!`](crate::info) and its kin expands to: a typed event with no name.
//!
//! The macro writes a [`Site`] as a derive would. Its emitter is a list of [`Argument`]s, since a
//! macro does not know their types.

mod macros;
mod pick;

pub use pick::{AsArgument, Pick};

use super::Site;
use super::dispatch::{self, Occurrence, Parent, log_fallback};
use crate::Shape;
use crate::value::error_chain::{Failure, write_error};
use crate::value::fields::Record;
use crate::value::foreign::ForeignValue;
use crate::value::walk::{WriteState, with_text_hiding};
use crate::value::{DynValue, Fields, LogValue, Slot};
use std::panic::Location;
use tracing::level_filters::{LevelFilter, STATIC_MAX_LEVEL};
use tracing::{Level, Value};

/// One call, as the catalog finds it.
pub struct Call {
    pub module: &'static str,
    pub target: &'static str,
    pub level: Level,
    /// The message's format string.
    pub template: Option<&'static str>,
    pub fields: &'static [CallField],
    pub file: &'static str,
    pub line: u32,
}

/// A key, and what the call shows of its value.
pub type CallField = (&'static str, fn() -> Shape);

/// The value of one field.
pub enum Argument<'a> {
    Foreign(&'a dyn Value),
    Typed(&'a dyn DynField),
    Error(Option<Failure<'a>>),
}

/// A [`LogValue`] as a field, behind a pointer.
pub trait DynField: DynValue {
    fn write_field<'v>(&'v self, slot: &Slot<'_>, out: &mut dyn Fields<'v>);
}

impl<T: LogValue> DynField for T {
    fn write_field<'v>(&'v self, slot: &Slot<'_>, out: &mut dyn Fields<'v>) {
        self.__write_field(slot, out);
    }
}

/// Whether the arguments of a call at `level` are to be evaluated.
#[inline]
pub fn is_wanted(level: Level, site: &'static Site) -> bool {
    (level <= STATIC_MAX_LEVEL && level <= LevelFilter::current() && dispatch::is_wanted(site))
        || log_fallback::admits(level)
}

/// `arguments` has one value for each field of `site`.
pub fn emit(site: &'static Site, parent: Parent, arguments: &[Argument<'_>]) {
    let fields = &Arguments { site, arguments };
    dispatch::event(&Occurrence::new(site, fields, Location::caller()).under(&parent));
}

struct Arguments<'a> {
    site: &'static Site,
    arguments: &'a [Argument<'a>],
}

impl Record for Arguments<'_> {
    fn write<'v>(&'v self, out: &mut dyn Fields<'v>) {
        let (names, error_key) = (self.site.metadata.fields(), out.state().error_key);
        // A constant message has a name too, which comes first.
        let mut names = names.iter();
        if !self.site.message.is_empty() {
            names.next();
        }
        for ((def, argument), field) in self.site.fields.iter().zip(self.arguments).zip(names) {
            let as_error = def.as_error_under(error_key.as_bytes());
            let slot = as_error.as_ref().unwrap_or(def);
            match *argument {
                Argument::Foreign(value) => out.foreign(slot, &ForeignValue { field, value }),
                Argument::Typed(value) if slot.is_message => out.message(slot, value),
                // An error is text, whatever its type.
                Argument::Typed(value) if slot.is_error => {
                    let WriteState { limit, threshold, .. } = *out.state();
                    with_text_hiding(false, &Slot::named(""), value, (limit, threshold), |text| {
                        write_error(
                            Some(Failure::Text(&text)).filter(|_| !text.is_empty()),
                            slot,
                            out,
                        );
                    });
                }
                Argument::Typed(value) => value.write_field(slot, out),
                Argument::Error(error) if slot.is_message => out.message(slot, &error),
                Argument::Error(error) => write_error(error, slot, out),
            }
        }
    }
}
