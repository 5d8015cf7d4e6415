//! Types that a derive cannot serve. Using them afterwards adds no error.

use logevent::{LogContext, LogEvent, LogValue};

#[derive(LogEvent)]
struct Tuple(#[log(rename = "node")] String, u32); //~

#[derive(LogEvent)]
enum Variants {
    Named { node: String },
    Unnamed(String), //~
}

#[derive(LogEvent)]
union Union { //~
    pods: u32,
}

#[derive(LogEvent)]
#[repr(C, packed(2))] //~
struct Packed {
    pods: u64,
}

#[derive(LogContext)]
enum Phases { //~
    Launching,
}

#[derive(LogContext)]
struct TupleContext(String); //~

#[derive(LogValue)]
struct Pair(String, u32);

#[derive(LogValue)]
enum Target {
    Everything,
    Type(String), //~
    Zone(String),
    #[log(rename = "zone")]
    Region { name: String }, //~
    #[log(rename = "")]
    Nameless(u8), //~
    #[log(message = "no")] //~
    Spoken(u8),
}

#[derive(LogEvent)]
struct GenericFlatten<T> {
    #[log(flatten)]
    detail: T, //~
    pair: Pair,
    target: Target,
}

fn uses(a: Tuple, b: Variants, c: Union, d: Packed, e: GenericFlatten<u8>, f: TupleContext) {
    a.emit();
    b.emit();
    c.emit();
    d.emit();
    e.emit();
    let _spans = (f.span(), Phases::Launching.span());
}

fn main() {}
