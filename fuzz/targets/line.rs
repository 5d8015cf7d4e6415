//! Any text is a line or an error. A line agrees with serde_json, can be read as any type, and can
//! be written in every format as a line with the same message.

#![no_main]

use logevent::__private::tool::{Printer, format_names};
use logevent::read::{Line, Value};
use logevent::{Format, KRef};
use serde_json::Value as Json;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

thread_local! {
    static PRINTERS: RefCell<Vec<(&'static str, Printer)>> = RefCell::new({
        let printer = |name: &str| Printer::new(&name.parse::<Format>().unwrap(), false).unwrap();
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

    // A line takes `fields.` off a key, and serde_json does not.
    if let Ok(Json::Object(entries)) = serde_json::from_str(text)
        && !entries.keys().any(|key| key.starts_with("fields."))
    {
        for (key, _) in line.fields() {
            assert_agrees(line.get(key).unwrap(), &entries[key]);
        }
    }

    PRINTERS.with_borrow_mut(|printers| {
        for (name, printer) in printers {
            let Some(written) = printer.print(&line) else { continue };
            let written = str::from_utf8(written).unwrap();
            if *name == "pretty" {
                assert!(!written.contains(|c: char| c.is_control() && !"\n\t".contains(c)));
            } else {
                let again = Line::parse(written).unwrap_or_else(|_| panic!("{name}: {written}"));
                assert_eq!(again.message(), line.message(), "{name}: {written}");
            }
        }
    });
});
