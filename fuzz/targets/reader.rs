//! Any bytes are records, which do not depend on how the bytes arrive. Text that no collector has
//! wrapped comes out whole.

#![no_main]

use logevent::read::Reader;
use std::io::{self, BufReader, Read};

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(1 + self.0.len() % 5);
        self.0.read(&mut buffer[..len])
    }
}

fn records(input: impl Read) -> Vec<(u64, String)> {
    let records = Reader::new(BufReader::new(input)).map(Result::unwrap);
    records.map(|record| (record.line_number(), record.text().to_owned())).collect()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let found = records(input);
    assert_eq!(found, records(Trickle(input)));

    // A collector's prefix starts with a name, a time or a bracket.
    let is_plain = |line: &str| !line.starts_with(|c: char| c.is_ascii_alphanumeric() || "[\u{feff}".contains(c));
    if let Ok(text) = str::from_utf8(input)
        && text.split(['\n', '\r']).all(is_plain)
        && !text.contains(['\0', '\x1b'])
        && !text.contains("\"log\"")
        && !text.contains("podName")
    {
        let visible = |text: &str| text.split_ascii_whitespace().collect::<String>();
        assert_eq!(found.iter().map(|it| visible(&it.1)).collect::<String>(), visible(text));
    }
});
