//! The text on a tape, which stops growing at its limit.

use super::{Mark, Span, Tape, Token};
use crate::model::guarded;
use std::fmt::{self, Write};

impl Tape {
    #[inline]
    pub(super) fn append(&mut self, text: &str) -> Span {
        let start = self.text.len();
        let most = self.full_at.saturating_sub(self.tokens.len());
        _ = Bounded { text: &mut self.text, most }.write_str(text);
        self.since(start)
    }

    pub(super) fn since(&self, start: usize) -> Span {
        Span { start, end: self.text.len() }
    }

    pub(crate) fn text(&mut self, text: &str) {
        let span = self.append(text);
        self.push(Token::Text(span));
    }

    pub(crate) fn key(&mut self, key: &str) {
        let span = self.append(key);
        self.push(Token::Key(span));
    }

    pub(crate) fn formatted(&mut self, text: fmt::Arguments<'_>) {
        let mark = self.mark();
        if self.append_formatted(text).is_ok() {
            self.push(Token::Text(self.since(mark.text)));
        } else {
            self.replace(mark, format_args!("{FORMATTING_FAILED}"));
        }
    }

    /// Fails only if the value did; running out of room is no failure.
    pub(super) fn append_formatted(&mut self, text: fmt::Arguments<'_>) -> fmt::Result {
        let most = self.full_at.saturating_sub(self.tokens.len());
        let result = Bounded { text: &mut self.text, most }.write_fmt(text);
        if self.is_full() { Ok(()) } else { result }
    }

    /// A short cut for the message and most fields of a plain event, which need no tokens.
    pub(super) fn debug_text(&mut self, value: &dyn fmt::Debug, limit: usize) -> &str {
        self.text.clear();
        let mut text = Bounded { text: &mut self.text, most: limit };
        match guarded::run(|| write!(text, "{value:?}")) {
            Ok(Err(_)) if self.text.len() <= limit => FORMATTING_FAILED,
            Ok(_) => &self.text,
            Err(fault) => fault.placeholder(),
        }
    }

    /// Puts a placeholder where a value failed.
    #[cold]
    pub(super) fn replace(&mut self, mark: Mark, placeholder: fmt::Arguments<'_>) {
        self.has_failed = true;
        self.rewind(mark);
        _ = self.append_formatted(placeholder);
        self.push(Token::Text(self.since(mark.text)));
    }
}

/// Takes text until it has more than `most` bytes, and fails from then on.
struct Bounded<'a> {
    text: &'a mut String,
    most: usize,
}

impl Bounded<'_> {
    #[cold]
    fn overflow(&mut self, text: &str) -> fmt::Result {
        // Only a later write fails, so that a value that ends here is none the wiser.
        let room = self.most.checked_sub(self.text.len()).ok_or(fmt::Error)?;
        self.text.push_str(&text[..text.ceil_char_boundary(room + 1)]);
        Ok(())
    }
}

impl Write for Bounded<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.text.len() + text.len() > self.most {
            return self.overflow(text);
        }
        self.text.push_str(text);
        Ok(())
    }
}

pub(super) const FORMATTING_FAILED: &str = "[error: formatting failed]";
