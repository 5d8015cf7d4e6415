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
    Text(&'a str),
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
        let error_key = out.state().error_key;
        for (def, argument) in self.site.fields.iter().zip(self.arguments) {
            match *argument {
                _ if def.is_error_under(error_key.as_bytes()) => {
                    self.write_as_error(def, argument, out)
                }
                Argument::Text(text) if !def.is_message && !text.is_empty() => out.text(def, text),
                _ => self.write_one(def, argument, out),
            }
        }
    }
}

impl Arguments<'_> {
    #[cold]
    fn write_as_error<'v>(
        &self,
        def: &Slot<'_>,
        argument: &'v Argument<'v>,
        out: &mut dyn Fields<'v>,
    ) {
        self.write_one(&def.error(), argument, out);
    }

    /// Any field of the callsite serves to visit a value.
    fn write_foreign<'v>(&self, slot: &Slot<'_>, value: &'v dyn Value, out: &mut dyn Fields<'v>) {
        if let Some(field) = self.site.metadata.fields().iter().next() {
            out.foreign(slot, &ForeignValue { field, value });
        }
    }

    fn write_one<'v>(&self, slot: &Slot<'_>, argument: &'v Argument<'v>, out: &mut dyn Fields<'v>) {
        match *argument {
            // Other layers get even empty text, as from tracing's macros.
            Argument::Text(ref text) => self.write_foreign(slot, text, out),
            Argument::Foreign(value) => self.write_foreign(slot, value, out),
            Argument::Typed(value) if slot.is_message => out.message(slot, value),
            // An error is text, whatever its type.
            Argument::Typed(value) if slot.is_error => {
                let WriteState { limit, threshold, .. } = *out.state();
                with_text_hiding(false, &Slot::named(""), value, (limit, threshold), |text| {
                    write_error(Some(Failure::Text(&text)).filter(|_| !text.is_empty()), slot, out);
                });
            }
            Argument::Typed(value) => value.write_field(slot, out),
            Argument::Error(error) if slot.is_message => out.message(slot, &error),
            Argument::Error(error) => write_error(error, slot, out),
        }
    }
}
