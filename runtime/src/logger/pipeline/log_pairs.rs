//! The key-value pairs of a `log` record.
//!
//! A tracing event's keys are fixed at compile time, so the pairs travel beside it.

use crate::event::loan::{self, Loan};
use crate::value::capture::Captured;
use crate::value::error_chain::{Failure, write_error};
use crate::value::fields::AnyFields;
use crate::value::{Scalar, Slot, guarded};
use log::kv::{Error, Key, Value, VisitSource, VisitValue};

/// The most pairs taken from a record, since each may have to be checked against all before it.
const MAX_PAIRS: usize = 1024;

/// Adds the pairs of the record that is being dispatched.
pub(super) fn write(error_key: &str, out: &mut AnyFields<'_>) {
    loan::borrow(|loan| {
        let Some(Loan::Pairs(pairs)) = loan else { return };
        let has_error = || pairs.get(Key::from_str("error")).is_some();
        // A source can be the user's own. The pairs before its fault stay.
        _ = guarded::catching(|| {
            let error_key = if error_key != "error" && has_error() { "error" } else { error_key };
            pairs.visit(&mut Fields { error_key, index: 0, out })
        });
    });
}

struct Fields<'a, 'o> {
    error_key: &'a str,
    index: usize,
    out: &'a mut AnyFields<'o>,
}

impl<'kvs> VisitSource<'kvs> for Fields<'_, '_> {
    fn visit_pair(&mut self, key: Key<'kvs>, value: Value<'kvs>) -> Result<(), Error> {
        if self.index >= MAX_PAIRS {
            self.out.state().pairs.is_incomplete = true;
            return Err(Error::msg("too many pairs"));
        }
        let slot = Slot::named(key.as_str()).at(self.index).formatted();
        let is_error = slot.key == "error" || slot.key == self.error_key;
        self.index += 1;
        value.visit(Field { slot: if is_error { slot.error() } else { slot }, out: self.out })
    }
}

struct Field<'a, 'o> {
    slot: Slot<'a>,
    out: &'a mut AnyFields<'o>,
}

/// Implements each method for its kind of [`Scalar`].
macro_rules! scalars {
    ($($method:ident($ty:ty) => $kind:ident,)*) => {$(
        fn $method(&mut self, value: $ty) -> Result<(), Error> {
            self.out.scalar(&self.slot, Scalar::$kind(value));
            Ok(())
        }
    )*};
}

impl VisitValue<'_> for Field<'_, '_> {
    fn visit_any(&mut self, value: Value<'_>) -> Result<(), Error> {
        match self.slot.is_error {
            true => write_error(Some(Failure::Text(&value)), &self.slot, self.out),
            false => self.out.lazy(&self.slot, &Captured::Display(&value)),
        }
        Ok(())
    }

    fn visit_null(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn visit_str(&mut self, text: &str) -> Result<(), Error> {
        self.out.text(&self.slot, text);
        Ok(())
    }

    scalars! {
        visit_bool(bool) => Bool,
        visit_i64(i64) => I64,
        visit_u64(u64) => U64,
        visit_i128(i128) => I128,
        visit_u128(u128) => U128,
        visit_f64(f64) => Float,
    }
}
