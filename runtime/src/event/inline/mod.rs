//! What a call of [`info!`](crate::info) and its kin needs beyond tracing's own macro.
//!
//! tracing's `Value` is sealed, so any other [`LogValue`] travels as a `Debug`. Other subscribers
//! read its text, and a logger asks it for the value inside.

mod macros;

use crate::value::walk::{WriteState, with_text};
use crate::value::with_fields::Attached;
use crate::value::{DynValue, Fields, Rank, Scalar, Slot, recording};
use crate::{LogValue, Shape};
use std::fmt::{self, Debug, Display};
use std::ops::Deref;
use tracing::field::{self, DebugValue, Empty};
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

/// A [`LogValue`], with advice that suits a macro.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be logged",
    label = "this is neither a `LogValue` nor one of tracing's values",
    note = "write `%` before it to use `Display`, or `?` to use `Debug`",
    note = "or derive `LogValue` for the type"
)]
pub trait Loggable {
    fn adapt<'a>(this: &'a &'a Self) -> Adapted<'a>;
}

#[diagnostic::do_not_recommend]
impl<T: LogValue + ?Sized> Loggable for T {
    #[inline]
    fn adapt<'a>(this: &'a &'a Self) -> Adapted<'a> {
        let mut probe = Probe { whole: this, found: Native::Absent, state: None };
        T::__write_field(this, &const { Slot::named("") }, &mut probe);
        Adapted(probe.found)
    }
}

/// Leaves one of tracing's own values as it is, and adapts any other.
///
/// A method call tries the impl for a `Value` first, and reaches `Other` through `Deref` only if
/// that does not apply. The methods have names that no trait of the user's will have.
pub struct Pick<'a, T: ?Sized>(Other<'a, T>);

pub struct Other<'a, T: ?Sized>(&'a T);

impl<'a, T: ?Sized> Pick<'a, T> {
    #[inline(always)]
    pub fn new(value: &'a T) -> Self {
        Self(Other(value))
    }

    /// `%value`. The type is hidden, so that a missing `Display` is one error and not three.
    #[inline(always)]
    pub fn __as_display(self) -> impl Value
    where
        T: Display,
    {
        field::display(self.0.0)
    }

    /// `?value`
    #[inline(always)]
    pub fn __as_debug(self) -> impl Value
    where
        T: Debug,
    {
        field::debug(self.0.0)
    }
}

impl<'a, T: Value + ?Sized> Pick<'a, T> {
    #[inline(always)]
    pub fn __as_value(&self) -> &'a T {
        self.0.0
    }
}

impl<'a, T: ?Sized> Deref for Pick<'a, T> {
    type Target = Other<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &Other<'a, T> {
        &self.0
    }
}

impl<T: ?Sized> Other<'_, T> {
    #[inline]
    pub fn __as_value(&self) -> Adapted<'_>
    where
        T: Loggable,
    {
        T::adapt(&self.0)
    }
}

/// A [`LogValue`] as the nearest of tracing's values.
pub struct Adapted<'a>(Native<'a>);

enum Native<'a> {
    Absent,
    Text(&'a str),
    Plain(Scalar<'a>),
    Carried(DebugValue<Carrier<'a>>),
}

impl<'a> Deref for Adapted<'a> {
    type Target = dyn Value + 'a;

    #[inline]
    fn deref(&self) -> &(dyn Value + 'a) {
        match &self.0 {
            Native::Absent => &Empty,
            Native::Text(text) => text,
            Native::Plain(scalar) => scalar.as_tracing_value().unwrap_or(&Empty),
            Native::Carried(carrier) => carrier,
        }
    }
}

/// Finds out what kind of value a field has, and runs no code of the user's.
struct Probe<'a> {
    whole: &'a dyn DynValue,
    found: Native<'a>,
    state: Option<Box<WriteState>>,
}

impl<'a> Probe<'a> {
    #[inline]
    fn find(&mut self, slot: &Slot<'_>, native: Option<Native<'a>>) {
        // A `Keyed` value has brought a key, which tracing cannot take.
        let native = native.filter(|_| slot.declared.is_none());
        self.found = native.unwrap_or_else(|| Native::Carried(field::debug(Carrier(self.whole))));
    }
}

impl<'a> Fields<'a> for Probe<'a> {
    #[inline]
    fn text(&mut self, slot: &Slot<'_>, text: &'a str) {
        self.find(slot, Some(Native::Text(text)));
    }

    #[inline]
    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'a>) {
        self.find(slot, scalar.as_tracing_value().map(|_| Native::Plain(scalar)));
    }

    #[inline]
    fn lazy(&mut self, slot: &Slot<'_>, _: &dyn DynValue) {
        self.find(slot, None);
    }

    fn error(&mut self, slot: &Slot<'_>, _: &str, _: &[Attached]) {
        self.find(slot, None);
    }

    fn state(&mut self) -> &mut WriteState {
        self.state.get_or_insert_with(|| Box::new(WriteState::new(0, Rank::ALL)))
    }
}

/// Its alignment is rare, which rules out nearly every other `Debug` at no cost.
#[repr(align(64))]
struct Carrier<'a>(&'a dyn DynValue);

impl Debug for Carrier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(feature = "logger")]
        if unpacking::answer(self) {
            return Ok(());
        }
        let bounds = (recording::limit_for_any_line(), Rank::wanted());
        with_text(&Slot::ITEM, self.0, bounds, |text| f.write_str(text))
    }
}

#[cfg(feature = "logger")]
pub(crate) use unpacking::Debugged;

#[cfg(feature = "logger")]
mod unpacking {
    use super::{Carrier, Debug, DynValue, LogValue, WriteState};
    use crate::ValueWriter;
    use crate::event::loan::{self, Loan};
    use crate::value::pool;
    use std::cell::Cell;
    use std::ptr;

    /// Hands the value over, if a logger is asking for it and not for one whose code logs it.
    pub(super) fn answer(carrier: &Carrier<'_>) -> bool {
        loan::borrow(|loan| match loan {
            Some(&Loan::Taker { address, take }) if address == ptr::from_ref(carrier).addr() => {
                take(carrier.0);
                true
            }
            _ => false,
        })
    }

    /// A field that tracing gave as a `Debug`: the value that it carries, or else its text.
    pub(crate) struct Debugged<'a>(pub(crate) &'a dyn Debug);

    impl LogValue for Debugged<'_> {
        #[inline]
        fn log_value(&self, out: ValueWriter<'_>) {
            if align_of_val(self.0) == align_of::<Carrier<'_>>() {
                ask(self.0, out);
            } else {
                out.debug(self.0);
            }
        }
    }

    fn ask(value: &dyn Debug, out: ValueWriter<'_>) {
        let (limit, out) = (out.state.limit, Cell::new(Some(out)));
        let take = |value: &dyn DynValue| _ = out.take().map(|out| value.write(out));
        let taker = Loan::Taker { address: ptr::from_ref(value).addr(), take: &take };
        pool::with(|state: &mut WriteState| {
            state.limit = limit;
            taker.during(|| state.format(format_args!("{value:?}"), |_, text| take(&text)));
        });
    }
}
