//! `#[log(hex)]`.

use crate::value::{LogValue, ValueWriter};
use std::fmt::{self, Display};

/// `AsRef<[u8]>`, with advice for a field that lacks it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not bytes",
    label = "`hex` takes a type that is `AsRef<[u8]>`",
    note = "for a number, use `#[log(with = path)]` with a function that formats it"
)]
pub trait Bytes {
    fn bytes(&self) -> &[u8];
}

#[diagnostic::do_not_recommend]
impl<T: AsRef<[u8]> + ?Sized> Bytes for T {
    fn bytes(&self) -> &[u8] {
        self.as_ref()
    }
}

/// `as_ref` is the user's code, so it runs only as the field is written.
pub struct Hex<'a>(&'a dyn Bytes);

#[inline]
pub fn hex<T: Bytes>(field: Option<&T>) -> Option<Hex<'_>> {
    field.map(|value| Hex(value))
}

impl LogValue for Hex<'_> {
    fn log_value(&self, out: ValueWriter<'_>) {
        out.display(self);
    }
}

/// By hand, since a crate that only defines events depends on `tracing` alone.
impl Display for Hex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (words, rest) = self.0.bytes().as_chunks();
        words.iter().try_for_each(|word| write!(f, "{:032x}", u128::from_be_bytes(*word)))?;
        rest.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
