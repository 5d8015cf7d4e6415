//! Logging from inside logging. tracing allows it under the global dispatcher only, so each case
//! runs in a process of its own: with our subscriber and as a layer, with each sink.

use crate::process::{Way, each_way};
use crate::*;
use logevent_tests::Shared;
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::OnceLock;

/// Installs a logger for good.
fn install(way: Way, builder: Builder) -> Logger {
    Logger::clone(&ManuallyDrop::new(way.init_alone(way.sink_of(builder))))
}

/// The lines that `body` logs.
pub fn lines_of(way: Way, body: impl FnOnce()) -> Vec<serde_json::Value> {
    let out = Shared::default();
    let logger = install(way, json().writer(out.clone()));
    body();
    logger.flush().unwrap();
    json_lines(&out.text())
}

#[test]
fn a_value_that_logs_in_a_span_of_its_own_gives_whole_lines() {
    each_way(|way| {
        let chatty = |f: &mut fmt::Formatter<'_>| {
            f.write_str("one ")?;
            Job { job: "inner" }.span().in_scope(|| ticks(0..1));
            f.write_str("two")
        };
        let lines = lines_of(way, || {
            let _outer = Job { job: "outer" }.span().entered();
            show(chatty);
            tracing::info!(value = %fmt::from_fn(chatty));
            tracing::info_span!("span", value = %fmt::from_fn(chatty)).in_scope(|| ticks(0..1));
        });
        let mut seen: Vec<_> =
            lines.iter().map(|it| (it["job"].as_str(), it["value"].as_str())).collect();
        // Beside other layers, a plain event's value is also read to see whether they may have it.
        if way.is_layered {
            assert_eq!(seen.remove(2), (Some("inner"), None));
        }
        assert_eq!(seen, [[(Some("inner"), None), (Some("outer"), Some("one two"))]; 3].concat());
    });
}

#[test]
fn a_value_that_logs_itself_ends_in_a_marker_at_depth_4() {
    fn typed(f: &mut fmt::Formatter<'_>) -> fmt::Result {
        show(typed);
        f.write_str("ok")
    }

    fn plain(f: &mut fmt::Formatter<'_>) -> fmt::Result {
        tracing::info!(value = %fmt::from_fn(plain));
        f.write_str("ok")
    }

    each_way(|way| {
        let lines = lines_of(way, || {
            show(typed);
            tracing::info!(value = %fmt::from_fn(plain));
        });
        let values: Vec<_> = lines.iter().map(|line| line["value"].as_str().unwrap()).collect();
        let once = ["[error: logging nested too deeply]", "ok", "ok", "ok", "ok"];
        assert_eq!(values[..5], once);
        // Beside other layers a plain value is read twice, so the lines double with each level.
        assert_eq!(values[5..].len(), if way.is_layered { 31 } else { 5 });
        assert_eq!((values[5], values.last()), (once[0], Some(&"ok")));
    });
}

#[test]
fn a_clock_that_logs_ends() {
    each_way(|way| {
        let clock = || {
            ticks(0..1);
            std::time::UNIX_EPOCH
        };
        let logger = install(way, json().clock(clock).writer(io::sink()));
        ticks(0..1);
        logger.flush().unwrap();
        assert_eq!(counts(&logger), [5, 0, 0]);
    });
}

#[test]
fn what_a_writer_logs_comes_next() {
    each_way(|way| {
        let (out, mut is_first) = (Shared::default(), true);
        let mut inner = out.clone();
        let writer = write_with(move |bytes| {
            if std::mem::take(&mut is_first) {
                Job { job: "writer" }.span().in_scope(|| tracing::warn!("reconnecting"));
            }
            inner.write(bytes)
        });
        let logger = install(way, json().writer(writer));
        ticks(0..1);
        logger.flush().unwrap();
        assert_eq!(messages(&out.text()), ["tick", "reconnecting"]);
        assert_eq!(counts(&logger), [2, 0, 0]);
    });
}

#[test]
fn a_writer_that_always_logs_ends_in_a_warning() {
    each_way(|way| {
        let out = Shared::default();
        let mut inner = out.clone();
        let writer = write_with(move |bytes| {
            tracing::info!("writing");
            inner.write(bytes)
        });
        let logger = install(way, json().writer(writer));
        ticks(0..1);
        logger.flush().unwrap();
        assert_eq!(messages(&out.text()), ["tick", "writing", "log lines were dropped"]);
        assert_eq!(counts(&logger), [2, 2, 0]);
    });
}

#[test]
fn a_writer_that_flushes_its_own_logger_gets_an_error() {
    static LOGGER: OnceLock<Logger> = OnceLock::new();

    each_way(|way| {
        let writer = write_with(|bytes| {
            let error = LOGGER.get().unwrap().flush().unwrap_err();
            assert!(error.to_string().contains("cannot wait for itself"));
            Ok(bytes.len())
        });
        let logger = LOGGER.get_or_init(|| install(way, json().writer(writer)));
        ticks(0..1);
        logger.flush().unwrap();
        assert_eq!(counts(logger), [1, 0, 0]);
    });
}

#[test]
fn two_loggers_whose_writers_log_do_not_deadlock() {
    logevent_tests::isolated(|| {
        let chatty = || {
            let writer = write_with(|bytes| {
                tracing::info!("writing");
                Ok(bytes.len())
            });
            json().writer(writer).build().unwrap()
        };
        let (first, second) = (chatty(), chatty());
        let subscriber = tracing_subscriber::registry().with(first.layer()).with(second.layer());
        tracing::subscriber::set_global_default(subscriber).unwrap();
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| ticks(0..500)))));
        // Each tick, and what each of the two writers logged while writing it.
        assert_eq!([first.stats().written, second.stats().written], [6000; 2]);
    });
}
