//! Finds the log line that other text, such as a stack trace, belongs to.

use logevent::read::Record;
use lru::LruCache;
use std::num::NonZero;

/// The source that has been silent for longest is forgotten beyond this many.
const MOST_SOURCES: NonZero<usize> = NonZero::new(1024).unwrap();

/// Something about the last log line of each source. Pods interleave, so the line that a text
/// belongs to need not be the one just before it.
pub struct Streams<T> {
    file: Option<String>,
    /// The stream that had the last record.
    current: (String, Option<T>),
    others: LruCache<String, T>,
}

impl<T> Streams<T> {
    pub fn new() -> Self {
        Self { file: None, current: (String::new(), None), others: LruCache::sparse(MOST_SOURCES) }
    }

    /// The state of the record's stream, which is `None` until one is put there.
    #[inline]
    pub fn of(&mut self, record: &Record, file: Option<&str>) -> &mut Option<T> {
        // A file's text comes straight after its line even when files are merged.
        if self.file.as_deref() != file {
            (self.file, self.current.1) = (file.map(Into::into), None);
        }
        // journalctl leaves its prefix off the further lines of an entry.
        let source = record.source().or(record.line().map(|_| "")).unwrap_or(&self.current.0);
        if source != self.current.0 {
            let next = (source.to_owned(), self.others.pop(source));
            if let (source, Some(state)) = std::mem::replace(&mut self.current, next) {
                self.others.push(source, state);
            }
        }
        &mut self.current.1
    }
}

/// Whether a Go or Rust program's last words start here. They are no part of the line before them.
pub fn starts_crash(text: &str) -> bool {
    ["panic: ", "fatal error: ", "SIGSEGV: ", "SIGABRT: "].iter().any(|it| text.starts_with(it))
        || text.starts_with("thread '") && text.contains(" panicked at ")
}
