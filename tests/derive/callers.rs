//! The `caller` of a line.

use crate::{json, logged, under};
use logevent::{LogEvent, emit};
use logevent_tests::{Shared, json_lines};
use std::sync::Mutex;

const DEFINITION: u32 = line!() + 1;
#[derive(LogEvent)]
struct Synced;

#[track_caller]
fn assert_caller(line: u32, body: impl Fn()) {
    let text = logged(|| json("info").caller(true), body);
    assert_eq!(json_lines(&text)[0]["caller"], format!("derive/callers.rs:{line}"));
}

#[test]
fn the_caller_is_the_line_that_emits() {
    assert_caller(line!(), || Synced.emit());
    assert_caller(line!(), || emit!(Synced));
    assert_caller(line!(), || LogEvent::emit(&&Synced));
}

#[test]
fn a_track_caller_helper_gives_its_own_caller() {
    #[track_caller]
    fn by_method(event: impl LogEvent) {
        event.emit();
    }
    #[track_caller]
    fn by_macro() {
        emit!(Synced);
    }
    assert_caller(line!(), || by_method(Synced));
    assert_caller(line!(), || by_method(&Synced));
    assert_caller(line!() + 1, || {
        by_macro();
    });
}

#[test]
fn other_subscribers_see_the_definition() {
    let out = Shared::default();
    let stock = tracing_subscriber::fmt().json().with_file(true).with_line_number(true);
    under(stock.with_writer(Mutex::new(out.clone())).finish(), || Synced.emit());
    let line = &json_lines(&out.text())[0];
    assert_eq!((&line["filename"], &line["line_number"]), (&file!().into(), &DEFINITION.into()));
}
