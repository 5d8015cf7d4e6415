//! Any text is a line of some format or dialect, or an error. A line agrees with serde_json, can be
//! read as any type, and can be written in every format as a line with the same message.

#![no_main]

use logevent::__private::tool::{Printer, format_names};
use logevent::read::{Line, Reader, Value};
use logevent::{Format, KRef};
use serde_json::Value as Json;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

thread_local! {
    static PRINTERS: RefCell<Vec<(&'static str, Printer)>> = RefCell::new({
        let printer = |name: &str| Printer::new(&name.parse::<Format>().unwrap(), false, vec![]);
        format_names().map(|name| (name, printer(name))).collect()
    });
}

fn read_as_anything(value: Value<'_>) {
    _ = (value.read::<Duration>(), value.read::<SystemTime>(), value.read::<KRef<'_>>());
    _ = (value.read::<Vec<f64>>(), value.read::<BTreeMap<String, u8>>(), value.to_string());
    value.items().for_each(read_as_anything);
}

fn assert_agrees(value: Value<'_>, json: &Json) {
    match json {
        Json::String(text) => assert_eq!(value.text(), text),
        Json::Array(items) => {
            assert_eq!(value.items().count(), items.len());
            value.items().zip(items).for_each(|(value, item)| assert_agrees(value, item));
        }
        Json::Object(entries) => {
            entries.iter().for_each(|(key, it)| assert_agrees(value.get(key).unwrap(), it));
        }
        _ => assert_eq!(serde_json::from_str::<Json>(value.text()).unwrap(), *json),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(line) = Line::parse(text) else { return };
    line.fields().for_each(|(_, value)| read_as_anything(value));

    // A line takes `fields.` off a key, or lifts tracing's `fields`, and serde_json does not.
    if let Ok(Json::Object(entries)) = serde_json::from_str(text)
        && !entries.keys().any(|key| key.starts_with("fields"))
        && line.format() != "other-json"
    {
        for (key, _) in line.fields() {
            assert_agrees(line.get(key).unwrap(), &entries[key]);
        }
    }

    let Some(Ok(record)) = Reader::new(text.as_bytes()).next() else { return };
    let message = record.line().map_or(record.text(), Line::message);
    PRINTERS.with_borrow_mut(|printers| {
        for (name, printer) in printers {
            let written = printer.print(&record, None).map(|it| str::from_utf8(it).unwrap());
            if *name == "json" {
                serde_json::from_str::<serde::de::IgnoredAny>(written.unwrap_or(record.text())).unwrap();
            }
            let Some(written) = written else { continue };
            if *name == "pretty" {
                assert!(!written.contains(|c: char| c.is_control() && !"\n\t".contains(c)));
            } else if record.line().is_some_and(|it| it.level_name().is_some()) {
                let again = Line::parse(written).unwrap_or_else(|_| panic!("{name}: {written}"));
                assert_eq!(again.message(), message, "{name}: {written}");
            }
        }
    });
});
