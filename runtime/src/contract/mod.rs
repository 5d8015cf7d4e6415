//! The contract: a catalog of what a program can log, its stored form, how two are compared, and
//! its exports.
//!
//! Only a test runs this code, yet it would be a third of the library's build. So each function that is not
//! generic is `#[inline]`, which makes rustc compile it only in a crate that calls it.

mod built_in;
mod calls;
mod change;
pub(crate) mod check;
#[cfg(feature = "read")]
pub(crate) mod check_log;
mod compare;
mod describe;
mod entry;
mod error;
mod file;
#[cfg(feature = "read")]
mod fit;
mod index;
#[cfg(feature = "read")]
pub(crate) mod infer;
mod json_keys;
mod markdown;
mod metric;
mod schema;
mod setup;
mod stored;
mod wire_type;

pub use calls::Unguarded;
pub use change::Change;
pub use entry::{Entry, Field};
pub use error::Error;
pub use setup::Setup;
pub use wire_type::WireType;

use crate::event::Site;
use crate::sorting;
use crate::value::Rank;
use crate::{Builder, Format};
use std::path::Path;

/// The sites of one type, as the catalog finds them.
#[doc(hidden)]
pub struct Registration(pub &'static [Site]);

inventory::collect!(Registration);

/// The events and contexts of a program.
///
/// Each type that derives `LogEvent` or `LogContext` adds itself, and so does each call of
/// [`info!`](crate::info) and its kin, from any crate that is linked and whether or not it is ever
/// used. Rust links a dependency only if the program names it, for which `use the_crate as _;` is
/// enough. That happens through the `inventory` crate, once before `main` and never while logging.
///
/// ```standalone_crate
/// use logevent::catalog::WireType;
/// use logevent::{Catalog, LogEvent};
///
/// /// Every pod has left the node.
/// #[derive(LogEvent)]
/// struct NodeDrained {
///     pods: u32,
/// }
///
/// let catalog = Catalog::current();
/// let event = catalog.events().iter().find(|it| it.message() == Some("node drained")).unwrap();
/// assert_eq!(event.doc(), "Every pod has left the node.");
/// assert_eq!(event.fields()[0].key(), "pods");
/// assert_eq!(event.fields()[0].wire_type(), &WireType::Integer);
/// ```
#[derive(Clone, Debug, Default, Eq)]
pub struct Catalog {
    setup: Option<Setup>,
    events: Vec<Entry>,
    contexts: Vec<Entry>,
    unguarded: Vec<Unguarded>,
}

/// Two catalogs are equal if their contract files are.
impl PartialEq for Catalog {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        (&self.setup, &self.events, &self.contexts)
            == (&other.setup, &other.events, &other.contexts)
    }
}

impl Catalog {
    /// Everything that is linked into this program, logevent's own events included.
    #[inline]
    pub fn current() -> Self {
        let (types, (mut events, unguarded)) = (Self::types(|_| true), calls::linked());
        events.extend(types.events);
        Self { unguarded, ..Self::sorted(events, types.contexts) }
    }

    /// The lines of `logevent` and `logevent-kube` that this program can write.
    #[inline]
    fn builtin() -> Self {
        Self::types(built_in::is_builtin)
    }

    fn types(has_path: impl Fn(&str) -> bool) -> Self {
        let sites = inventory::iter::<Registration>.into_iter().flat_map(|it| it.0);
        // An event with `severity` has a site for each level, and is one entry.
        let sites = sites.filter(|site| !site.has_severity || site.rank == Rank::ERROR);
        let entries = sites.filter(|site| has_path(site.path)).map(describe::entry);
        let (events, contexts) = entries.partition(Entry::is_event);
        Self::sorted(events, contexts)
    }

    /// Sorts by more than the path, which types that are declared in functions can share.
    #[inline]
    fn sorted(mut events: Vec<Entry>, mut contexts: Vec<Entry>) -> Self {
        sorting::by_cached_key(&mut events, |entry| (entry.path.clone(), file::compact(entry)));
        sorting::by_cached_key(&mut contexts, |entry| (entry.path.clone(), file::compact(entry)));
        Self { events, contexts, ..Self::default() }
    }

    /// Reads a contract file, written by this release or an earlier one.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, has merge markers or has a newer format version.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        file::read(path.as_ref())
    }

    /// Reads the text that [`to_json`](Self::to_json) gives.
    ///
    /// # Errors
    ///
    /// If the text is damaged, has merge markers or has a newer format version.
    #[inline]
    pub fn from_json(text: &str) -> Result<Self, Error> {
        Ok(file::parse(text)?)
    }

    /// The events, in the order of their paths. Each variant of an enum is one.
    #[inline]
    pub fn events(&self) -> &[Entry] {
        &self.events
    }

    /// The contexts, in the order of their paths.
    #[inline]
    pub fn contexts(&self) -> &[Entry] {
        &self.contexts
    }

    /// The inline calls whose message has values in it, in the order of their places.
    ///
    /// They are not among the [`events`](Self::events), and not in a contract file.
    ///
    /// ```standalone_crate
    /// fn drain(node: &str) {
    ///     logevent::info!("drained {node}");
    /// }
    ///
    /// assert_eq!(logevent::Catalog::current().unguarded()[0].message(), "drained {node}");
    /// ```
    #[inline]
    pub fn unguarded(&self) -> &[Unguarded] {
        &self.unguarded
    }

    /// The logger's settings, if [`logged_by`](Self::logged_by) recorded them.
    #[inline]
    pub fn setup(&self) -> Option<&Setup> {
        self.setup.as_ref()
    }

    #[inline]
    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.events.iter().chain(&self.contexts)
    }

    /// The events and contexts that `keep` accepts.
    ///
    /// ```
    /// let mine = logevent::Catalog::current().filter(|it| it.path().starts_with("autoscaler::"));
    /// ```
    #[must_use]
    pub fn filter(mut self, mut keep: impl FnMut(&Entry) -> bool) -> Self {
        self.events.retain(&mut keep);
        self.contexts.retain(&mut keep);
        self.unguarded.retain(|call| keep(&call.entry));
        self
    }

    /// Adds what `builder` puts on every line: the format with its header settings, the caller, the
    /// logger's name, and the contexts that were given to `with`, even if a filter left them out.
    ///
    /// A filter, an output and the values of a context are no part of it. A builder that picks its
    /// format by its output counts as `json`, which is what it writes for anything but a terminal.
    ///
    /// ```no_run
    /// use logevent::{Builder, Catalog, Format, Logger};
    ///
    /// /// `main` calls `logger().from_env().init()`.
    /// fn logger() -> Builder {
    ///     Logger::builder(Format::karpenter()).name("controller")
    /// }
    ///
    /// Catalog::current()
    ///     .filter(|entry| !entry.is_builtin())
    ///     .logged_by(&logger())
    ///     .assert_contract("log-contract.json");
    /// ```
    ///
    /// # Panics
    ///
    /// If a text format was given a JSON setting, so that the builder makes no logger.
    #[must_use]
    #[track_caller]
    #[inline]
    pub fn logged_by(mut self, builder: &Builder) -> Self {
        let outline = builder.outline();
        let format = outline.format;
        let is_valid = stored::format::nearest_named(&format).is_some();
        assert!(is_valid, "the builder's text format has a setting that only JSON formats take");

        for context in outline.contexts.iter().map(|site| describe::entry(site)) {
            if !self.contexts.contains(&context) {
                self.contexts.push(context);
            }
        }
        let setup = Setup {
            has_caller: outline.caller.unwrap_or_else(|| format.has_caller_by_default()),
            shows_targets: outline.shows_targets,
            has_span_names: outline.has_span_names,
            has_trace_ids: outline.has_trace_ids,
            format,
            logger_name: outline.name.to_owned(),
            contexts: outline.contexts.iter().map(|site| site.path.to_owned()).collect(),
        };
        let Self { events, contexts, unguarded, .. } = self;
        Self { setup: Some(setup), unguarded, ..Self::sorted(events, contexts) }
    }

    /// The text of a contract file: sorted, with one field a line.
    ///
    /// It has `format_version`, an optional `setup`, and the lists `events` and `contexts`.
    ///
    /// | Key of `setup` | Value |
    /// |---|---|
    /// | `format` | the name of the format. For a customised format, the name of the nearest built-in one |
    /// | `json` | for a JSON format, each of its settings |
    /// | `caller`, `name` | whether the header has the caller, and the logger's name |
    /// | `show_targets`, `span_names`, `trace_ids` | `true` if the builder has that setting |
    /// | `with` | the paths of the logger's own contexts, in order |
    ///
    /// | Key of an entry | Value |
    /// |---|---|
    /// | `path` | the Rust type or variant, or a call's module and then `::{inline}` |
    /// | `target` | the tracing target, unless it is the path |
    /// | `message`, `level` | for an event only |
    /// | `v` | the verbosity, unless the level implies it |
    /// | `severity` | `true`, in place of `level`, if a field chooses the level |
    /// | `inline` | `true` for an inline call |
    /// | `counter` | the `name` and `labels` of the event's counter, if any |
    /// | `metrics` | the `kind`, `name` and `labels` of each histogram and gauge, if any |
    /// | `reason` | the reason of its Kubernetes Event, if any |
    /// | `doc` | the doc comment, if any |
    /// | `fields` | the fields, in the order of the line |
    ///
    /// | Key of a field | Value |
    /// |---|---|
    /// | `key` | the key |
    /// | `role` | `error`, `keyed` or `logger`, if the field is not simply written under `key` |
    /// | `type` | a wire type |
    /// | `present` | `always`, `unless-empty`, `sometimes` or `for-variant`, provided that its `level` is enabled |
    /// | `level`, `max`, `doc` | where the field has them |
    /// | `has_others` | `true` if the next field is the number of items that `max` left out |
    ///
    /// | Wire type | From |
    /// |---|---|
    /// | `"string"`, `"integer"`, `"float"`, `"bool"` | text (`display`, `debug` and `error` too), numbers of any width, `bool` |
    /// | `"duration"`, `"time"`, `"reference"` | `Duration`, `SystemTime`, `KRef` |
    /// | `"redacted"` | `redact`, on a field or in a newtype |
    /// | `{"enum": [values]}` | an enum without data |
    /// | `{"object": [fields]}` | a struct, or an enum with data |
    /// | `{"list": type}` | lists and sets |
    /// | `{"map": {"key": type, "value": type}}` | maps, whose key is an enum or else `"string"` |
    /// | `{"nullable": type}` | an `Option` in a list or a map |
    /// | `{"recursive": n}` | the same type as the *n*th list, map or object around it |
    /// | `"open"` | a field whose type has a generic parameter |
    /// | `"any"` | a value whose type is known only at run time |
    #[inline]
    pub fn to_json(&self) -> String {
        file::print(self)
    }

    /// A reference page for operators, in GitHub's Markdown.
    #[inline]
    pub fn to_markdown(&self) -> String {
        markdown::page(self)
    }

    /// A JSON Schema (draft 2020-12) for one line of a JSON format.
    ///
    /// A line that has an event's message must have that event's level and fields. Any other line,
    /// and one that is marked `truncated`, needs only a valid header. More keys are always allowed.
    /// So are the strings that stand in for a value: `NaN`, `+Inf` and `-Inf`, the last item of a
    /// list with `max`, and placeholders such as `[error: panicked]`.
    ///
    /// A line that the program really wrote can fail only for something outside the catalog: a plain
    /// `tracing` event with the message of a typed one, or a rewrite rule, a plain span, a `Keyed`
    /// value or a field carried by an error that gives a declared key another type.
    ///
    /// ```
    /// use logevent::{Catalog, Format};
    ///
    /// let schema = Catalog::current().to_json_schema(&Format::karpenter())?;
    /// assert!(schema.contains("https://json-schema.org/draft/2020-12/schema"));
    /// # Ok::<(), logevent::catalog::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `format` writes text.
    #[inline]
    pub fn to_json_schema(&self, format: &Format) -> Result<String, Error> {
        schema::document(self, format)
    }

    /// The settings and the mapping of an OpenSearch or Elasticsearch index for the lines of a JSON
    /// format: the body of `PUT /my-index`, or the `template` of an index template.
    ///
    /// | On the line | In the index |
    /// |---|---|
    /// | the message, the error | `text`, with a `keyword` under `.keyword` |
    /// | other text, enums, a duration as text | `keyword` |
    /// | integers, floats, booleans, a duration as a number | `long`, `double`, `boolean`; `double` if a fraction is possible |
    /// | a time | `date`, or `long` for `EpochNanos` |
    /// | an object, a `KRef` | `object`, with its keys |
    /// | a key with several types, none of them an object | `double` for numbers, or else `keyword` |
    /// | a map, `any`, `open`, or a recursive type | stored with the line, but not searchable |
    /// | an object that is more than 18 levels deep, or whose key may hold something else on another line, including an inline call's line | stored with the line, but not searchable |
    /// | a key that the catalog does not have, as from plain `tracing` or a `Keyed` value | stored with the line, but not searchable |
    /// | a key that only inline calls have, if none of them shows its type | stored with the line, but not searchable |
    ///
    /// - logevent's own lines and keys, such as `trace_id`, are always mapped. The lines of `logevent-kube` are
    ///   mapped only if the program that makes the mapping links that crate. The `logevent` tool does not link
    ///   it.
    /// - If a value does not fit its type, such as `NaN` or an integer beyond 64 bits, the index skips the value
    ///   and keeps the line.
    /// - To search a map, give it the type `flat_object` in OpenSearch or `flattened` in Elasticsearch.
    ///
    /// Even with the mapping, an index drops a line that has:
    ///
    /// - text where the catalog has an object
    /// - a dotted key such as `pod.uid`, where the catalog has `pod` as a single value
    /// - a key such as `a..b`
    ///
    /// The first two need something outside the catalog, such as a plain event, or a placeholder such as
    /// `[error: panicked]` in place of a whole object. An inline call can also write an object where the catalog
    /// has a single value. OpenSearch then skips the value and keeps the line, but do not count on that in
    /// Elasticsearch.
    ///
    /// The mapping is tested on OpenSearch 2.19 and 3.5. It uses only features that Elasticsearch also
    /// documents, but has not been run there.
    ///
    /// ```
    /// use logevent::{Catalog, Format};
    ///
    /// let body = Catalog::current().to_index_mapping(&Format::zap())?;
    /// let body: serde_json::Value = serde_json::from_str(&body).unwrap();
    /// assert_eq!(body["mappings"]["properties"]["ts"]["type"], "date");
    /// # Ok::<(), logevent::catalog::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `format` writes text.
    #[inline]
    pub fn to_index_mapping(&self, format: &Format) -> Result<String, Error> {
        index::mapping::document(self, format)
    }

    /// What changed from `old` to this catalog, with the breaking changes first.
    ///
    /// Events are matched by path or else by message, contexts by path or else by keys, and inline
    /// calls by message or else by module and keys.
    ///
    /// Keys are also held against those of logevent's own lines, as far as they are linked into
    /// this program, whether or not either catalog lists them.
    ///
    /// ```
    /// use logevent::{Catalog, LogEvent};
    ///
    /// #[derive(LogEvent)]
    /// struct NodeDrained;
    ///
    /// let released = Catalog::from_json(r#"{"format_version":1,"events":[],"contexts":[]}"#)?;
    /// let changes = Catalog::current().filter(|it| !it.is_builtin()).changes_since(&released);
    /// assert_eq!(changes[0].rule(), "event-added");
    /// assert!(!changes[0].is_breaking());
    /// # Ok::<(), logevent::catalog::Error>(())
    /// ```
    #[inline]
    pub fn changes_since(&self, old: &Self) -> Vec<Change> {
        compare::catalogs(old, self)
    }

    /// [`assert_contract`](crate::assert_contract) for exactly this catalog: to leave out the
    /// events of tests or dependencies, or to take in logevent's own. Of those, only a breaking
    /// change then fails the test.
    ///
    /// ```no_run
    /// logevent::Catalog::current()
    ///     .filter(|it| !it.is_builtin() && !it.path().contains("::tests::"))
    ///     .assert_contract("log-contract.json");
    /// ```
    ///
    /// # Panics
    ///
    /// As the function does.
    #[track_caller]
    pub fn assert_contract(&self, path: impl AsRef<Path>) {
        if let Err(report) = check::run(self, path.as_ref()) {
            panic!("{report}");
        }
    }
}
