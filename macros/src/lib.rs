//! The derives of [logevent](https://docs.rs/logevent), which re-exports them.
//!
//! Each one parses its input into a model, checks it, and expands it. A mistake does not stop
//! that: the part at fault is left out and the rest is expanded, so that one compile reports every
//! mistake, and none of them causes an error where the type is used.

mod case;
mod check;
mod errors;
mod expand;
mod from_line;
mod inline;
mod manual;
mod message;
mod model;
mod names;
mod options;
#[cfg(test)]
mod snapshots;
mod types;

use errors::Errors;
use model::{Derive, Item};
use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Makes a struct, or each variant of an enum, a log line.
///
/// With no attributes, the event is at info level, its keys are its field names, and its message
/// is its name in lower-case words.
///
/// ```
/// use logevent::{KRef, LogEvent};
///
/// #[derive(LogEvent)]
/// #[log(level = "error", message = "Failed to bind pod", rename_all = "camelCase")]
/// struct BindFailed<'a> {
///     pod: KRef<'a>,
///     node_name: Option<&'a str>,
///     #[log(max = 5, level = "debug")]
///     candidates: &'a [String],
///     #[log(error)]
///     error: &'a std::io::Error,
/// }
/// ```
///
/// | `#[log(..)]` on a type or variant | Meaning |
/// |---|---|
/// | `level = "debug"` | `trace`, `debug`, `info`, `warn` or `error` |
/// | `v = 2` | a Kubernetes verbosity, in place of `level` |
/// | `message = "…"` | constant text |
/// | `target = "…"` | the tracing target, in place of the type's path |
/// | `counter = "lookups_total"` | counts each emit, under the feature `metrics` |
/// | `reason = "NoBackend"` | also a Kubernetes Event, in a controller that publishes them |
/// | `rename_all = "kebab-case"` | how field names become keys, in serde's spellings |
/// | `keep_empty` | as on each field |
/// | `crate = "path"` | where logevent is, if renamed or re-exported |
///
/// | `#[log(..)]` on a field | Meaning |
/// |---|---|
/// | `rename = "…"` | the key |
/// | `skip` | never written |
/// | `keep_empty` | write `""`, `[]` and `{}`; `None` is still left out |
/// | `display`, `debug`, `serde` | capture through that trait, inside an `Option` too |
/// | `hex` | bytes as lower-case hex |
/// | `error` | the whole source chain, under the format's error key |
/// | `error, display` | any `Display`, under the format's error key |
/// | `with = path` | a function from a reference to the field to a `LogValue` |
/// | `flatten` | the fields of a `LogValue` struct, in place |
/// | `level = "debug"` | written only while that level is enabled |
/// | `severity` | a `tracing::Level`, which is the line's level in place of being a field |
/// | `label` | also a label of the event's `counter` |
/// | `redact` | writes `[redacted]` |
/// | `max = 5` | the first items of a list, then `and 55 other(s)` |
/// | `max = 5, others = "key"` | the first items, with the number of the rest under `key` |
#[proc_macro_derive(LogEvent, attributes(log))]
pub fn derive_log_event(input: TokenStream) -> TokenStream {
    derive(Derive::Event, &parse_macro_input!(input)).into()
}

/// Makes a struct the fields of a span, which every line inside it gets.
///
/// ```
/// use logevent::{KRef, LogContext};
///
/// #[derive(LogContext)]
/// struct Reconcile<'a> {
///     #[log(logger)]
///     controller: &'a str,
///     #[log(rename = "NodeClaim")]
///     claim: KRef<'a>,
/// }
/// ```
///
/// The type takes `target`, `rename_all`, `keep_empty` and `crate`. Its fields take the options of
/// [`LogEvent`]'s other than `severity`, and `logger`, which appends the value to the logger's
/// dotted name.
#[proc_macro_derive(LogContext, attributes(log))]
pub fn derive_log_context(input: TokenStream) -> TokenStream {
    derive(Derive::Context, &parse_macro_input!(input)).into()
}

/// Makes a type usable as a field.
///
/// A struct is a nested object, or its fields in place under `flatten`. A newtype is its inner
/// value. A fieldless enum is the name of its variant.
///
/// ```
/// use logevent::LogValue;
///
/// #[derive(LogValue)]
/// struct Offering {
///     zone: Zone,
///     capacity: Capacity,
/// }
///
/// #[derive(LogValue)]
/// struct Zone(String);
///
/// #[derive(LogValue)]
/// #[log(rename_all = "kebab-case")]
/// enum Capacity {
///     Spot,
///     OnDemand,
/// }
/// ```
///
/// The type takes `rename_all`, `keep_empty` and `crate`, and a variant takes `rename`. Fields take
/// the options of [`LogEvent`]'s, other than `severity`.
#[proc_macro_derive(LogValue, attributes(log))]
pub fn derive_log_value(input: TokenStream) -> TokenStream {
    derive(Derive::Value, &parse_macro_input!(input)).into()
}

/// Reads a line back into the type that wrote it, by the same `#[log(..)]` attributes.
///
/// ```
/// use logevent::read::Line;
/// use logevent::{FromLine, KRef, LogEvent, LogValue};
///
/// #[derive(LogEvent, FromLine)]
/// #[log(level = "warn", message = "Evicted")]
/// struct Evicted<'a> {
///     pod: KRef<'a>,
///     reason: Reason,
/// }
///
/// #[derive(Debug, PartialEq, LogValue, FromLine)]
/// enum Reason {
///     Memory,
///     Disk,
/// }
///
/// let line = Line::parse("level=warn msg=Evicted pod=shop/web-0 reason=Disk")?;
/// let event = Evicted::from_line(&line)?.unwrap();
/// assert_eq!((event.pod.name(), event.reason), ("web-0", Reason::Disk));
/// # Ok::<(), logevent::read::Error>(())
/// ```
///
/// It goes on events, on contexts and on the types of their fields, and needs no other derive.
///
/// | `#[log(..)]` on a field | Comes back |
/// |---|---|
/// | `skip` | as its `Default` |
/// | `display` | through `FromStr` |
/// | `serde` | through `Deserialize` |
/// | `hex` | through `TryFrom<Vec<u8>>` |
/// | `severity` | as the line's level, which can then be any |
/// | `error` | as a `Box<dyn Error>` with the text of the whole chain |
/// | `max` | with the items that the line shows |
/// | `redact`, `debug`, `with`, `logger` | never, so these do not compile |
#[proc_macro_derive(FromLine, attributes(log))]
pub fn derive_from_line(input: TokenStream) -> TokenStream {
    from_line::derive(&parse_macro_input!(input)).into()
}

/// What `logevent::info!` and its kin expand to.
#[doc(hidden)]
#[proc_macro]
pub fn inline(input: TokenStream) -> TokenStream {
    inline::expand(&parse_macro_input!(input)).into()
}

fn derive(derive: Derive, input: &DeriveInput) -> proc_macro2::TokenStream {
    let mut errors = Errors::default();
    let mut item = Item::parse(derive, input, &mut errors);
    check::item(&mut item, &mut errors);
    let mut tokens = errors.into_tokens();
    tokens.extend(expand::item(&item));
    tokens
}

#[doc(hidden)]
#[proc_macro]
pub fn __manual_page(input: TokenStream) -> TokenStream {
    let name = parse_macro_input!(input as syn::Ident);
    match manual::page(&name.to_string()) {
        Ok(page) => quote::quote!(#page).into(),
        Err(cause) => syn::Error::new(name.span(), cause).into_compile_error().into(),
    }
}

/// The keys that the derives refuse, as an array, for the runtime's check of flattened fields.
#[doc(hidden)]
#[proc_macro]
pub fn header_keys(_: TokenStream) -> TokenStream {
    let keys = check::HEADER_KEYS;
    quote::quote!([#(#keys),*]).into()
}
