//! Events.

use super::dispatch::{self, Occurrence, log_fallback};
use super::{Site, announce};
use crate::value::fields::Record;
use crate::value::{Fields, Rank};
use std::panic::Location;
use std::sync::Arc;
use tracing::Level;
use tracing::level_filters::{LevelFilter, STATIC_MAX_LEVEL};

/// A log line as a type. Only [the derive](macro@crate::LogEvent) implements it.
///
/// ```
/// use logevent::LogEvent;
///
/// #[derive(LogEvent)]
/// struct NodeDrained<'a> {
///     node: &'a str,
///     pods: usize,
/// }
///
/// NodeDrained { node: "node-1", pods: 12 }.emit();
/// ```
///
/// It works as a bound, but not as a `dyn` object. The same goes for `LogContext` and `LogValue`.
///
/// # Allocations
///
/// Emitting allocates nothing, apart from the cases in the manual's page on attributes and these:
///
/// | What | Allocates |
/// |---|---|
/// | An event with 128 fields or more, under a layer or another subscriber | twice, for tracing's values |
/// | A `serde_json::value::RawValue` | to parse it, since it is written as the parsed `Value` |
/// | A `Serialize` that fails, or any value that panics | for the error message |
/// | Logging from a `Display`, while an event or a context is being written | a second set of buffers, once a thread |
/// | Logging from a writer | the same, and a copy of each line until the writer has returned |
/// | Logging from inside that in turn, or from a thread-local's destructor | buffers of its own |
/// | The first line in a context, while more than 1,024 contexts are open | for the context's merged fields |
/// | The first line below more than 64 nested spans that have had none | to list those spans |
/// | Opening a context under a layer | whatever tracing-subscriber's registry needs |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    note = "add `#[derive(LogEvent)]` to it"
)]
pub trait LogEvent {
    /// Sends the event to the current `tracing` subscriber, unless it is filtered out.
    ///
    /// It never panics, whatever the fields' own code does. To skip building an event that nobody
    /// wants, use [`emit!`](crate::emit).
    #[inline(always)]
    #[track_caller]
    fn emit(&self) {
        happened(self);
        if level_enabled::<Self>() {
            emit(self);
        }
    }

    /// The event's fields as a serde map, with the keys, order and omissions of its line.
    ///
    /// Fields with a `level` of their own are always there. The header and the fields of contexts
    /// are not, so a key such as `message` has nothing to clash with, and keeps its name.
    ///
    /// ```
    /// use logevent::LogEvent;
    ///
    /// #[derive(LogEvent)]
    /// struct Launched {
    ///     zone: &'static str,
    ///     fleet: Option<&'static str>,
    /// }
    ///
    /// let event = Launched { zone: "eu-west-1b", fleet: None };
    /// assert_eq!(serde_json::to_string(&event.as_serialize())?, r#"{"zone":"eu-west-1b"}"#);
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[cfg(feature = "serde")]
    fn as_serialize(&self) -> crate::SerializeEvent<'_, Self> {
        crate::SerializeEvent(self)
    }

    /// The most severe level of any variant.
    #[doc(hidden)]
    const __LEVEL: Level;

    /// Whether any variant has a metric.
    #[doc(hidden)]
    const __IS_COUNTED: bool = false;

    /// Whether any variant has a `reason`.
    #[doc(hidden)]
    const __HAS_REASON: bool = false;

    #[doc(hidden)]
    #[inline(always)]
    fn __count(&self) {}

    /// One for a struct, and one a variant for an enum. With `severity`, that is one a level.
    #[doc(hidden)]
    fn __sites() -> &'static [Site];

    /// Whether `test` holds for one of those sites, or of an event that `transparent` forwards to.
    #[doc(hidden)]
    #[inline]
    fn __any_site(test: &impl Fn(&'static Site) -> bool) -> bool {
        any_site(Self::__sites(), test)
    }

    #[doc(hidden)]
    #[inline]
    fn __site(&self) -> &'static Site {
        &Self::__sites()[0]
    }

    /// The emitter: one call for each field of [`LogEvent::__site`].
    #[doc(hidden)]
    fn __write<'v>(&'v self, out: &mut dyn Fields<'v>);
}

macro_rules! pointers {
    ($($ty:ty),*) => {$(
        impl<E: LogEvent + ?Sized> LogEvent for $ty {
            const __LEVEL: Level = E::__LEVEL;
            const __IS_COUNTED: bool = E::__IS_COUNTED;
            const __HAS_REASON: bool = E::__HAS_REASON;

            #[inline]
            fn __count(&self) {
                E::__count(self);
            }

            #[inline]
            fn __sites() -> &'static [Site] {
                E::__sites()
            }

            #[inline]
            fn __any_site(test: &impl Fn(&'static Site) -> bool) -> bool {
                E::__any_site(test)
            }

            #[inline]
            fn __site(&self) -> &'static Site {
                E::__site(self)
            }

            #[inline]
            fn __write<'v>(&'v self, out: &mut dyn Fields<'v>) {
                E::__write(self, out);
            }
        }
    )*};
}

pointers!(&E, Box<E>, Arc<E>);

/// Whether `test` holds for one of `sites`.
#[inline]
pub fn any_site(sites: &'static [Site], test: &impl Fn(&'static Site) -> bool) -> bool {
    sites.iter().any(test)
}

/// `Ord::min`, for a constant.
pub const fn more_severe(one: Level, other: Level) -> Level {
    if Rank::of(one).0 <= Rank::of(other).0 { one } else { other }
}

#[inline(always)]
fn level_enabled<E: LogEvent + ?Sized>() -> bool {
    (E::__LEVEL <= STATIC_MAX_LEVEL && E::__LEVEL <= LevelFilter::current())
        || log_fallback::admits(E::__LEVEL)
}

#[inline(always)]
fn site_may_be_wanted(site: &'static Site) -> bool {
    dispatch::may_be_wanted(site) || log_fallback::admits(*site.metadata.level())
}

/// Records the metrics of `event` and announces its Kubernetes Event, which no filter affects.
#[inline(always)]
pub(crate) fn happened<E: LogEvent + ?Sized>(event: &E) {
    if E::__IS_COUNTED {
        event.__count();
    }
    if E::__HAS_REASON {
        announce::offer(event.__site(), &FieldsOf(event));
    }
}

/// False if `event` is certain to be filtered out.
#[inline]
pub(crate) fn may_be_wanted<E: LogEvent + ?Sized>(event: &E) -> bool {
    level_enabled::<E>() && site_may_be_wanted(event.__site())
}

/// Emits `event` as from the caller, and says whether it was delivered.
#[inline(always)]
#[track_caller]
pub(crate) fn emit<E: LogEvent + ?Sized>(event: &E) -> bool {
    emit_from(event, Location::caller())
}

/// Emits `event` as from `caller`, and says whether it was delivered.
#[inline]
pub(crate) fn emit_from<E: LogEvent + ?Sized>(
    event: &E,
    caller: &'static Location<'static>,
) -> bool {
    let site = event.__site();
    if site.callsite.interest().is_never() && !log_fallback::admits(*site.metadata.level()) {
        return false;
    }
    dispatch::event(&Occurrence::new(site, &FieldsOf(event), caller)).is_delivered()
}

/// The type of a `severity` field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a level",
    label = "a `severity` field is a `tracing::Level`",
    note = "convert the value where the event is built"
)]
pub trait Severity {
    /// The site of this level, among five that go from error to trace, from `first` on.
    fn site(&self, sites: &'static [Site], first: usize) -> &'static Site;
}

impl Severity for Level {
    #[inline]
    fn site(&self, sites: &'static [Site], first: usize) -> &'static Site {
        let levels = [Self::ERROR, Self::WARN, Self::INFO, Self::DEBUG];
        &sites[first + levels.iter().filter(|severer| *severer < self).count()]
    }
}

#[diagnostic::do_not_recommend]
impl<T: Severity> Severity for &T {
    #[inline]
    fn site(&self, sites: &'static [Site], first: usize) -> &'static Site {
        T::site(self, sites, first)
    }
}

/// An event's emitter, as a trait object.
pub(crate) struct FieldsOf<'a, E: ?Sized>(pub(crate) &'a E);

impl<E: LogEvent + ?Sized> Record for FieldsOf<'_, E> {
    fn write<'v>(&'v self, out: &mut dyn Fields<'v>) {
        self.0.__write(out);
    }
}

/// Carries an event's type from the expression in [`emit!`](crate::emit) back to the check that
/// comes before it. Only `open` asks for an event, so another type gives one error and not two.
pub struct Gate<E>(fn(&E, &'static Location<'static>) -> bool);

#[doc(hidden)]
impl<E> Gate<E> {
    #[inline(always)]
    pub fn open() -> Option<Self>
    where
        E: LogEvent,
    {
        let wanted = E::__IS_COUNTED
            || (E::__HAS_REASON && announce::has_listener())
            || (level_enabled::<E>() && E::__any_site(&site_may_be_wanted));
        wanted.then_some(Self(|event, caller| {
            happened(event);
            emit_from(event, caller)
        }))
    }

    #[inline]
    #[track_caller]
    pub fn emit(self, event: &E) {
        (self.0)(event, Location::caller());
    }
}

/// Emits an event, and builds it only if it is not filtered out.
///
/// For an enum, the expression is skipped when every variant is filtered out. It may use `?` and
/// `.await`. A filter that decides event by event, such as an `EnvFilter` with span directives, is
/// asked only after the event is built. An event with a metric is always built, and so is one
/// with a `reason` once a controller publishes Events.
///
/// ```
/// use logevent::LogEvent;
///
/// #[derive(LogEvent)]
/// #[log(level = "debug")]
/// struct PlanComputed {
///     summary: String,
/// }
///
/// # fn summarise() -> String { unreachable!("nothing listens at debug level") }
/// logevent::emit!(PlanComputed { summary: summarise() });
/// ```
#[macro_export]
macro_rules! emit {
    ($event:expr $(,)?) => {
        if let $crate::__private::Some(gate) = $crate::__private::Gate::open() {
            $crate::__private::Gate::emit(gate, &$event);
        }
    };
}
