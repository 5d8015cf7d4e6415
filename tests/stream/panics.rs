//! The panic record, each in a process of its own.

use crate::harness::*;
use crate::readers::{count, get, keys, message, records};
use logevent::{Builder, Format, LogContext, Logger, Overflow, Rewrite};
use logevent_tests::{FORMATS, child, isolated};
use std::time::Duration;
use std::{panic, thread};
use tracing_subscriber::layer::SubscriberExt;

const LINE: u32 = line!() + 4;

fn crash() {
    let _entered = Object { name: "web" }.span().entered();
    panic!("index {} is\nout of range", 7);
}

fn crash_a_thread(builder: Builder) {
    let guard = builder.init().unwrap();
    thread::Builder::new().name("worker".into()).spawn(crash).unwrap().join().unwrap_err();
    // The hook alone must see the record out.
    std::mem::forget(guard);
}

#[test]
fn a_panic_is_one_record_with_its_location_and_context() {
    let stderr = isolated(|| crash_a_thread(Logger::builder(Format::json()).filter("error")));
    let [record] = &records("json", &stderr)[..] else { panic!("{stderr}") };
    assert_eq!(keys(record), ["level", "time", "message", "name", "thread", "location", "error"]);
    assert_eq!((get(record, "level"), message(record)), (Some("ERROR"), "panicked"));
    assert_eq!((get(record, "name"), get(record, "thread")), (Some("web"), Some("worker")));
    assert_eq!(get(record, "error"), Some("index 7 is\nout of range"));
    assert!(get(record, "location").unwrap().ends_with(&format!("panics.rs:{LINE}:5")), "{stderr}");
}

#[test]
fn it_is_one_record_in_every_format_backtrace_included() {
    let mut command = child(|| crash_a_thread(Builder::default().from_env()));
    for format in FORMATS {
        let stderr = stderr_of(command.env("LOG_FORMAT", format).env("RUST_BACKTRACE", "1"));
        assert_eq!((count(format, &stderr), stderr.matches("index 7").count()), (1, 1), "{stderr}");
        assert!(stderr.contains("backtrace") && stderr.contains("crash"), "{stderr}");
    }
}

#[test]
fn the_backtrace_follows_rust_backtrace_alone() {
    let mut command = child(|| crash_a_thread(logfmt()));
    for (panics, errors, is_wanted) in [("0", "1", false), ("1", "0", true), ("full", "0", true)] {
        let stderr =
            stderr_of(command.env("RUST_BACKTRACE", panics).env("RUST_LIB_BACKTRACE", errors));
        assert_eq!(get(&records("logfmt", &stderr)[0], "backtrace").is_some(), is_wanted);
    }
}

#[test]
fn a_buffered_logger_writes_it_before_the_process_can_end() {
    let stderr = isolated(|| crash_a_thread(logfmt().buffered(Overflow::Drop)));
    assert_eq!(message(&records("logfmt", &stderr)[0]), "panicked");
}

#[test]
fn a_payload_that_is_not_text_is_named() {
    let stderr = isolated(|| {
        let _guard = logfmt().init().unwrap();
        panic::catch_unwind(|| panic::panic_any(7)).unwrap_err();
    });
    assert_eq!(get(&records("logfmt", &stderr)[0], "error"), Some("Box<dyn Any>"));
}

#[test]
fn the_hook_can_be_turned_off() {
    let stderr = isolated(|| crash_a_thread(logfmt().panic_hook(false)));
    assert!(stderr.contains("panicked at") && !stderr.contains("level="), "{stderr}");
}

#[test]
fn the_programs_earlier_hook_runs_once_after_the_record() {
    let mut command = child(|| {
        panic::set_hook(Box::new(|info| eprintln!("line {}", info.location().unwrap().line())));
        crash_a_thread(logfmt().from_env());
    });
    let reported = format!("line {LINE}\n");
    assert_eq!(stderr_of(command.env("LOG_LEVEL", "off")), reported);
    let stderr = stderr_of(command.env("LOG_LEVEL", "error"));
    assert_eq!(records("logfmt", stderr.strip_suffix(&reported).unwrap()).len(), 1);
}

fn hiding(builder: Builder) -> Builder {
    builder.rewrite("", |field| Rewrite::Replace(field.to_string().replace("index 7", "[hidden]")))
}

#[test]
fn no_earlier_hook_gets_what_a_rule_hides() {
    let mut command = child(|| {
        if std::env::var_os("REPORTER").is_some() {
            let standard = panic::take_hook();
            panic::set_hook(Box::new(move |info| standard(info)));
        }
        crash_a_thread(hiding(logfmt().from_env()));
    });
    let unlogged = stderr_of(command.env("LOG_LEVEL", "off"));
    let reported = stderr_of(command.env("LOG_LEVEL", "info").env("REPORTER", "1"));
    for (stderr, times) in [(unlogged, 1), (reported, 2)] {
        let counts = ["[hidden]", &format!("panics.rs:{LINE}:5"), "index 7"];
        assert_eq!(counts.map(|it| stderr.matches(it).count()), [times, times, 0], "{stderr}");
    }
}

#[test]
fn a_panic_that_cannot_be_logged_is_printed_without_its_password() {
    let mut command = child(|| {
        let builder = match &*std::env::var("FAULT").unwrap() {
            "filter" => logfmt().filter("off"),
            "rule panics" => logfmt().rewrite("", |_| panic!("broken")),
            "rule hangs" => logfmt().rewrite("", |_| {
                loop {
                    thread::park()
                }
            }),
            _ => {
                panic::set_hook(Box::new(|info| eprintln!("{info}")));
                logfmt().writer(std::io::sink())
            }
        };
        let _guard = builder.init().unwrap();
        panic::catch_unwind(|| panic!("no route to postgres://app:hunter2@db/shop")).unwrap_err();
    });
    for fault in ["filter", "rule panics", "rule hangs", "none, with a reporter"] {
        let stderr = stderr_of(command.env("FAULT", fault));
        assert!(stderr.contains("@db/shop") && !stderr.contains("hunter2"), "{fault}: {stderr}");
    }
}

#[test]
fn after_a_rule_has_stalled_once_later_panics_go_through_it_again() {
    let stderr = isolated(|| {
        let (resume, stalled) = std::sync::mpsc::channel::<()>();
        let stalled = std::sync::Mutex::new(stalled);
        let slow = logfmt().rewrite("", move |field| {
            if field.to_string().contains("index") {
                _ = stalled.lock().unwrap().recv();
                thread::sleep(Duration::from_millis(5));
            }
            Rewrite::Keep
        });
        let guard = hiding(slow).init().unwrap();
        panic::catch_unwind(crash).unwrap_err();
        thread::sleep(Duration::from_millis(200));
        drop(resume);
        while guard.stats().written == 0 {
            thread::sleep(Duration::from_millis(10));
        }
        thread::sleep(Duration::from_millis(200));
        for written in 2..5 {
            panic::catch_unwind(crash).unwrap_err();
            assert_eq!(guard.stats().written, written);
        }
    });
    assert_eq!(["index 7", "[hidden]"].map(|it| stderr.matches(it).count()), [1, 4], "{stderr}");
}

#[test]
fn another_layer_taking_the_record_does_not_make_a_panic_silent() {
    let stderr = isolated(|| {
        let unheard = tracing_subscriber::fmt::layer().with_writer(std::io::sink);
        let others = tracing_subscriber::registry().with(unheard);
        let _guard = logfmt().filter("off").init_with(others).unwrap();
        panic::catch_unwind(crash).unwrap_err();
    });
    assert_eq!(stderr.matches("index 7").count(), 1, "{stderr}");
}

#[test]
fn a_thread_under_another_subscriber_does_not_panic_in_silence() {
    let stderr = isolated(|| {
        let _guard = logfmt().init().unwrap();
        let (quiet, _) = built(logfmt().filter("off"));
        let subscriber = tracing_subscriber::registry().with(quiet.layer());
        under(subscriber, || _ = panic::catch_unwind(crash));
        under(tracing::subscriber::NoSubscriber::new(), || _ = panic::catch_unwind(crash));
    });
    assert_eq!(stderr.matches("index 7").count(), 2, "{stderr}");
}
