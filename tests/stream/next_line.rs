//! A thread keeps its last context and makes each line around it. No line may show that.

use crate::harness::*;
use crate::readers::{get, keys, records};
use logevent::{LogContext, LogEvent, Logger};
use logevent_tests::formats;
use tracing::{Dispatch, dispatcher, field::Empty, info, info_span};
use tracing_subscriber::layer::SubscriberExt;

#[test]
fn a_value_that_another_thread_records_is_on_the_next_line() {
    let lines = lines(|| {
        let outer = info_span!("outer", a = Empty);
        let inner = info_span!(parent: &outer, "inner", b = Empty);
        let _inside = inner.enter();
        Ping.emit();
        elsewhere(|| _ = inner.record("b", 2));
        Ping.emit();
        elsewhere(|| _ = outer.record("a", 1));
        Ping.emit();
    });
    let ends = lines.iter().map(|line| line.strip_prefix("level=info msg=ping").unwrap());
    assert_eq!(Vec::from_iter(ends), ["", " b=2", " a=1 b=2"]);
}

#[test]
fn loggers_that_take_turns_on_a_thread_keep_their_own_contexts() {
    let [first, second] = ["first", "second"].map(|name| {
        let (logger, out) = built(logfmt().with(&Object { name }));
        (Dispatch::new(tracing_subscriber::registry().with(logger.layer())), out)
    });
    under(first.0.clone(), || {
        for (dispatch, _) in [&first, &second, &first, &second] {
            dispatcher::with_default(dispatch, || Ping.emit());
        }
    });
    assert_eq!(timeless(&first.1.text()), ["level=info msg=ping name=first"; 2]);
    assert_eq!(timeless(&second.1.text()), ["level=info msg=ping name=second"; 2]);
}

#[test]
fn a_line_that_hides_moves_or_cuts_the_context_leaves_it_whole_for_the_next() {
    #[derive(LogContext)]
    struct Place {
        namespace: &'static str,
        name: &'static str,
        zone: &'static str,
    }

    #[derive(LogEvent)]
    struct Hiding {
        zone: u8,
        namespace: u8,
    }

    for (name, format) in formats() {
        let builder = || Logger::builder(format.clone()).max_line_bytes(400).span_names(true);
        let text = logged(builder, || {
            let _place = Place { namespace: "shop", name: "web", zone: "a" }.span().entered();
            let _span = info_span!("sync", span = "mine").entered();
            let ping = || Ping.emit();
            ping();
            Hiding { zone: 1, namespace: 2 }.emit();
            ping();
            info!(name = "x".repeat(1000), "long");
            ping();
        });
        let lines = Vec::from_iter(text.lines());
        assert!(lines[0].contains("shop") && !lines[1].contains("shop"), "{name}: {text}");
        assert!(lines[3].contains("truncated"), "{name}: {text}");
        assert_eq!([lines[2], lines[4]], [lines[0]; 2], "{name}");
    }
}

#[test]
fn a_header_of_any_length_gives_the_same_line() {
    #[derive(LogEvent)]
    #[log(v = 2)]
    struct Verbose {
        step: u8,
    }

    for (name, format) in formats() {
        let parts = Vec::from_iter((1..140).chain(330..530).map(|len| "Q".repeat(len)));
        let text = logged_as(&format, || {
            for part in &parts {
                let _named = Named { part }.span().entered();
                Object { name: "web" }.span().in_scope(|| Verbose { step: 1 }.emit());
            }
        });
        let shortest = text.lines().next().unwrap();
        assert_eq!(text.lines().count(), parts.len());
        for (line, part) in text.lines().zip(&parts) {
            assert_eq!(line, shortest.replace('Q', part), "{name}");
        }
    }
}

#[test]
fn many_plain_keys_that_take_turns_each_keep_their_own_name() {
    macro_rules! each {
        ($($prefix:literal)*) => {$(
            each!($prefix: "a" "b.c" "-d" "e/f" "_g" "h" "i" "j" "k" "l" "m" "n" "o" "p" "q" "r");
        )*};
        ($prefix:literal: $($suffix:literal)*) => {$({
            const KEY: &str = concat!($prefix, $suffix);
            info!({ KEY } = KEY, "key");
        })*};
    }

    let log = || {
        each!("a" "b" "c" "d" "e" "f" "g" "h" "i" "a_key_of_twenty_five_bytes");
    };
    for (name, format) in formats().filter(|(name, _)| *name != "pretty") {
        let records = records(name, &logged_as(&format, || _ = [log(), log()]));
        assert_eq!(records.len(), 2 * 160);
        for record in &records {
            let is_own_value = |key: &&&str| get(record, key).is_some_and(|value| value == **key);
            assert_eq!(keys(record).iter().filter(is_own_value).count(), 1, "{name}: {record:?}");
        }
    }
}
