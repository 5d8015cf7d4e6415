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
/// | `transparent` | emits the one field, which is an event, in place of this one |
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
/// | `flatten` | the keys of a `LogValue` struct or enum with data, in place |
/// | `flatten, prefix = "from_"` | the same, with text before each key |
/// | `level = "debug"` | written only while that level is enabled |
/// | `severity` | a `tracing::Level`, which is the line's level in place of being a field |
/// | `label` | also a label of the event's metrics |
/// | `histogram = "name"`, `gauge = "name"` | also records the number, under the feature `metrics` |
/// | `reason`, `note`, `related` | also that part of the event's Kubernetes Event |
/// | `redact` | writes `[redacted]` |
/// | `max = 5` | the first items of a list, then `and 55 other(s)` if they are text, or else the number of the rest under `<key>_others` |
/// | `max = 5, others = "key"` | the first items, with the number of the rest under `key` |
///
/// # Details
///
/// - A variant inherits each option that it does not set from its enum. An inherited `target` gets
///   `::Variant` appended. A `transparent` variant inherits nothing.
/// - A `target` takes letters, digits and `_:-./#`. A `reason` takes up to 128 ASCII letters, digits
///   and `_`. A key cannot be empty or have a control character. A `message` may be empty.
/// - An unnamed field needs `rename`, unless it is skipped, flattened or the error.
/// - The source of a `thiserror` type is captured as by `error`: a field with `#[from]` or
///   `#[source]`, one named `source`, or that of `#[error(transparent)]`. With `rename`, or beside a
///   field with `error`, it keeps its chain and goes under a key of its own.
/// - An error with empty text is still written. A source is left out only if an outer error has
///   printed it, not if that merely uses the same words.
/// - A flattened value may be in an `Option` or behind a pointer. `level` and `keep_empty` apply to
///   each of its fields. Under a `prefix`, its error is an ordinary field such as `from_error`.
/// - For a field's `level`, each `Logger` decides by its own filter. Other subscribers get the field
///   when `LevelFilter::current()` enables the level.
/// - Filters and subscribers see an event with `severity` at the level in that field. It cannot also
///   have `level` or `v`, and `emit!` skips it only when all five levels are filtered out.
/// - Under `max`, the items of a hand-written `LogValue` count as text if its `log_shape` says so.
/// - A label whose value turns out to be nested, as from a `with` function, is that value's JSON.
/// - A type with two of the derives can have only the options that both accept.
/// - A macro can write `crate = $crate::logevent`.
/// - The derives raise no warning under pedantic clippy, and compile under `forbid(unsafe_code)`.
///   They allow `non_upper_case_globals` where they register a type, so `deny` that lint rather than
///   `forbid` it.
///
/// # Generics
///
/// The derives accept lifetimes, type and const parameters, and `where` clauses. They add a trait bound only
/// for a field that is written. These are the limits:
///
/// - The type of a `flatten` field may use lifetime parameters, but no type or const parameters.
/// - With `display`, `debug` or `error`, a field whose type is just `T` needs `T` itself to implement that
///   trait. The derive does not unwrap `T`, even when `T` turns out to be an `Option`.
/// - With the same three options, a field whose type is a generic alias of `Option<T>` needs you to write
///   the bound, such as `T: Display`.
/// - A generic `LogValue` type needs you to write `T: LogValue` in two cases. One is a type that contains
///   itself through another type, as when `Tree<T>` holds `Branch<T>`, which holds `Tree<T>`. The other is a
///   type that contains a type of the same name from another module, as when `Item<T>` holds `v1::Item<T>`.
///   Once you write that bound, you must also write any other bound on `T` that a field needs.
/// - An unsized field must be behind a reference or a pointer.
/// - An event cannot contain itself through `transparent`.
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
/// The type takes `target`, `rename_all`, `keep_empty`, `hold` and `crate`. Its fields take the
/// options of [`LogEvent`]'s other than `severity` and those of metrics, and `logger`, which appends
/// the value to the logger's dotted name.
#[proc_macro_derive(LogContext, attributes(log))]
pub fn derive_log_context(input: TokenStream) -> TokenStream {
    derive(Derive::Context, &parse_macro_input!(input)).into()
}

/// Makes a type usable as a field.
///
/// A struct is a nested object, or its fields in place under `flatten`. A newtype is its inner
/// value. An enum without data is the name of its variant.
///
/// An enum with data is an object. `type` has the variant's name, and the data is under that name
/// with its first word in lower case: `{"type":"BackingOff","backingOff":"1m30s"}`. One unnamed field
/// is the data itself. Several have the keys `0`, `1` and so on, unless they have `rename`.
///
/// Empty fields are left out, and so is an object in which none remains.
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
/// The type takes `rename_all`, `keep_empty` and `crate`, and a variant takes `rename`,
/// `rename_all` and `keep_empty`. As in serde, an enum's `rename_all` is for its variants and a
/// variant's is for its fields. Fields take the options of [`LogEvent`]'s, other than `severity` and
/// those of metrics. That of a newtype takes `display`, `debug`, `serde`, `hex`, `with` and `redact`.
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
    tokens.extend(expand::redactions::register(&item, input));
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
