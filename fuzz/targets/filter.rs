//! Any text is either a filter or an error, and only `off` can hide an error line.

#![no_main]

use logevent::{Format, Logger, testing};

libfuzzer_sys::fuzz_target!(|filter: &str| {
    let builder = |filter: &str| Logger::builder(Format::logfmt()).filter(filter);
    if let Err(error) = builder(filter).build() {
        assert!(error.to_string().starts_with("bad filter"), "{error}");
        return;
    }
    let lines = |filter: &str| {
        testing::capture(builder(filter), || {
            tracing::error!(target: "a::b", "error");
            tracing::debug!(target: "a::b", "debug");
        })
    };
    let written = lines(filter);
    assert!(written.contains("level=error") || filter.to_lowercase().contains("off"));
    assert_eq!(written, lines(&format!(" {} ,", filter.replace(',', " , "))), "spaces matter");
});
