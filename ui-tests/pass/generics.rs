//! Generic types get the bounds that they need, and no others.

use logevent::{LogContext, LogEvent, LogValue};
use std::error::Error;
use std::fmt::{self, Debug, Display};
use std::marker::PhantomData;

/// Implements nothing.
struct Opaque;

trait Resource {
    type Name;
    type Failure;
}

impl Resource for Opaque {
    type Name = String;
    type Failure = fmt::Error;
}

#[derive(LogEvent)]
struct Defaulted<T = u32, const N: usize = 2> {
    items: [T; N],
}

#[derive(LogEvent)]
struct Associated<K: Resource>
where
    K::Name: Clone,
{
    name: K::Name,
    #[log(display)]
    shown: Option<<K as Resource>::Name>,
    #[log(error)]
    error: K::Failure,
}

#[derive(LogContext)]
struct Unwritten<K, S> {
    #[log(skip)]
    kind: PhantomData<K>,
    #[log(skip)]
    state: K,
    #[log(redact)]
    secret: S,
}

#[derive(LogEvent)]
struct Unsized<'a, T: ?Sized, E: ?Sized> {
    value: &'a T,
    #[log(debug)]
    debugged: Option<&'a T>,
    #[log(error)]
    error: &'a E,
}

#[derive(LogEvent)]
struct TwoLifetimes<'a, 'b, T: 'static> {
    old: Option<&'a T>,
    new: Option<&'b T>,
    default: Option<&'static T>,
}

type Maybe<T> = Option<T>;

#[derive(LogEvent)]
struct Aliased<T: Display, E>
where
    E: Error,
{
    #[log(display)]
    shown: Maybe<T>,
    #[log(error)]
    error: Maybe<E>,
}

struct Named<K>(PhantomData<K>);

impl<K> Display for Named<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(std::any::type_name::<K>())
    }
}

#[derive(LogEvent)]
struct Wrapped<K> {
    #[log(display)]
    kind: Named<K>,
}

#[derive(LogEvent)]
struct Converted<'a, T: Debug> {
    #[log(with = Self::describe)]
    object: &'a T,
    #[log(with = Vec::<T>::len)]
    others: Vec<T>,
}

impl<T: Debug> Converted<'_, T> {
    fn describe(object: &T) -> String {
        format!("{object:?}")
    }
}

#[derive(LogValue)]
struct Tree<'a, T> {
    value: T,
    children: Vec<Self>,
    parent: Option<&'a Tree<'a, T>>,
}

#[derive(LogValue)]
struct Folder<'a, T: LogValue> {
    entries: &'a [Entry<'a, T>],
}

#[derive(LogValue)]
struct Entry<'a, T: LogValue> {
    value: T,
    folder: Option<Folder<'a, T>>,
}

mod watcher {
    #[derive(Debug, logevent::LogValue)]
    pub struct Event<K>(pub K);
}

/// Its fields' type has its name, and is not itself.
#[derive(LogEvent)]
struct Event<K, V> {
    #[log(debug)]
    debugged: watcher::Event<K>,
    plain: watcher::Event<V>,
}

#[derive(LogValue, Debug)]
struct Chain<T> {
    #[log(skip)]
    #[allow(dead_code)]
    value: T,
    #[log(debug)]
    next: Option<Box<Self>>,
}

#[derive(LogValue)]
struct Wrapper<T>(T);

#[derive(LogValue)]
struct Identity<'a> {
    name: &'a str,
}

#[derive(LogValue)]
struct Flattening<'a, T> {
    #[log(flatten)]
    identity: &'a Identity<'a>,
    detail: T,
}

#[derive(LogEvent)]
enum Outcome<'a, T, E> {
    Done {
        #[log(flatten)]
        identity: Identity<'a>,
        value: T,
    },
    Failed {
        #[log(error)]
        error: E,
    },
}

fn event<E: LogEvent>() {}
fn context<C: LogContext>() {}
fn value<V: LogValue>() {}

fn main() {
    event::<Defaulted>();
    event::<Defaulted<String, 0>>();
    event::<Associated<Opaque>>();
    context::<Unwritten<Opaque, Opaque>>();
    event::<Unsized<'_, str, dyn Error>>();
    event::<TwoLifetimes<'_, '_, u8>>();
    event::<Aliased<u8, fmt::Error>>();
    event::<Wrapped<Opaque>>();
    event::<Converted<'_, ()>>();
    value::<Tree<'_, Wrapper<u8>>>();
    value::<Folder<'_, u8>>();
    event::<Event<(), u8>>();
    value::<Chain<()>>();
    value::<Flattening<'_, u8>>();
    event::<Outcome<'_, u8, fmt::Error>>();
}
