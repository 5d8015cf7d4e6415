//! An error and its sources as one text: `outer: inner: root`.

use super::text::FORMATTING_FAILED;
use super::{Tape, Token};
use std::error::Error;

/// How many errors of a chain are read. This is also what ends a cycle.
const MAX_CHAIN: usize = 32;
const SEPARATOR: &str = ": ";

impl Tape {
    pub(crate) fn error_chain(&mut self, error: &dyn Error) {
        let start = self.text.len();
        let mut next = Some(error);
        for _ in 0..MAX_CHAIN {
            let Some(error) = next.filter(|_| !self.is_full()) else { break };
            self.link(start, error);
            next = error.source();
        }
        if next.is_some() {
            self.append(SEPARATOR);
            self.append("[more causes]");
        }
        self.push(Token::Text(self.since(start)));
    }

    fn link(&mut self, start: usize, error: &dyn Error) {
        let before = self.text.len();
        if before > start {
            self.append(SEPARATOR);
        }
        let own = self.text.len();
        if self.append_formatted(format_args!("{error}")).is_err() {
            self.text.truncate(own);
            self.append(FORMATTING_FAILED);
        }
        // Many errors print their source as well as returning it.
        if !self.is_full() && says(&self.text[start..before], &self.text[own..]) {
            self.text.truncate(before);
        }
    }
}

/// Whether `chain` has `cause` in it already. Text that merely mentions it, as "reading the timeout
/// setting" does "timeout", goes on with another word.
fn says(chain: &str, cause: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    cause.is_empty()
        || chain.match_indices(cause).any(|(at, _)| {
            let rest = chain[at + cause.len()..].trim_start_matches([' ', '-']);
            !chain[..at].ends_with(is_word) && !rest.starts_with(is_word)
        })
}
