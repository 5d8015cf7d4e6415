//! Recognises Secrets, so that the walk can hide them before any output sees a value.
//!
//! A value that serde describes is followed through its types and keys, by [`Secrecy`]. Any other
//! value is text by now, and is searched. Each finder notes the ranges that have to go.

mod decoding;
#[cfg(feature = "logger")]
pub(crate) mod kube;
mod objects;
mod quotes;
#[cfg(feature = "serde")]
pub(crate) mod redactions;
mod refusals;
mod secrecy;
mod urls;
mod yaml;

pub(crate) use secrecy::{Object, Secrecy, Word};

use super::fields::REDACTED;
use super::pool;
use crate::text::scan::{self, Clean, Unmarked};
use std::borrow::Cow;
use std::ops::Range;

/// How far past a line's limit a text is searched. It is more than a Secret can be, even in base64.
pub(crate) const SEARCH_MARGIN: usize = 2 << 20;

/// The parts of a text that have to go, in any order. They may overlap.
type Found = Vec<Range<usize>>;

scan::clean! {
    /// Any byte at which no finder starts.
    Unremarkable: 0..=0xff except b":({";
}

/// False for nearly all text that has no Secret, at a fraction of the cost of a search.
#[inline]
pub(crate) fn may_be_in(text: &str) -> bool {
    let is_short_and_clean =
        text.len() <= scan::WITHOUT_LOOP && scan::is_clean::<Unmarked>(text.as_bytes());
    !is_short_and_clean && has_lead(text.as_bytes())
}

#[inline(never)]
fn has_lead(text: &[u8]) -> bool {
    scan::any_suspect::<Unremarkable>(
        text,
        #[inline(always)]
        |mark| is_lead(text, mark),
    )
}

/// Whether some finder might start at this `:`, `(` or `{`. Most are those of ordinary sentences.
#[inline(always)]
fn is_lead(text: &[u8], mark: usize) -> bool {
    let (before, rest) = text.split_at(mark);
    // As numbers, all the words take only a few comparisons.
    let end = before.last_chunk::<4>().map(|end| u32::from_le_bytes(*end));
    let ends_like = |words: &[&str]| {
        let end_of = |word: &str| word.as_bytes().last_chunk().map(|end| u32::from_le_bytes(*end));
        words.iter().fold(false, |any, word| any | (end_of(word) == end))
    };
    match rest {
        [b':', after @ ..] => {
            after.starts_with(b"//")
                || ends_like(&yaml::KEYS) | ends_like(&refusals::KINDS)
                || (ends_like(&decoding::PREFACES) && decoding::starts_after(before))
                || refusals::may_start_go_value(rest)
        }
        [b'(', ..] => before.ends_with(b"ByteString") || decoding::starts_after(before),
        _ => true,
    }
}

/// A coarser [`may_be_in`], for compile time.
pub(crate) const fn may_be_in_constant(text: &str) -> bool {
    let mut rest = text.as_bytes();
    while let [byte, later @ ..] = rest {
        if Unmarked::SUSPECTS[*byte as usize] {
            return true;
        }
        rest = later;
    }
    false
}

/// Lends `read` the text without its Secrets, or `None` if it has none. `is_cut` says that the text
/// lacks its end, which may be what tells a Secret from anything else.
pub(crate) fn search<R>(text: &str, is_cut: bool, read: impl FnOnce(Option<&str>) -> R) -> R {
    pool::with(|buffers: &mut SearchBuffers| read(buffers.search(text, is_cut)))
}

#[inline]
pub(crate) fn is_in(text: &str) -> bool {
    may_be_in(text) && is_found_in(text)
}

#[inline(never)]
fn is_found_in(text: &str) -> bool {
    search(text, false, |clean| clean.is_some())
}

/// The text without its Secrets, for what is printed outside a walk.
pub fn without_secrets(text: &str) -> Cow<'_, str> {
    if !may_be_in(text) {
        return text.into();
    }
    search(text, false, |clean| clean.map_or(text.into(), |it| it.to_owned().into()))
}

/// Makes what a thread's first search would have to allocate.
pub(crate) fn warm() {
    pool::with(|_: &mut SearchBuffers| ());
    #[cfg(feature = "serde")]
    redactions::Redacted::of_any_type();
}

struct SearchBuffers {
    found: Found,
    clean: String,
}

pool::pooled!(
    SearchBuffers,
    new: SearchBuffers { found: Vec::with_capacity(64), clean: String::with_capacity(4096) },
    size: |it: &SearchBuffers| it.clean.capacity() + it.found.capacity() * size_of::<Range<usize>>()
);

impl SearchBuffers {
    fn search(&mut self, text: &str, is_cut: bool) -> Option<&str> {
        self.found.clear();
        find(text, is_cut, &mut self.found);
        if self.found.is_empty() {
            return None;
        }
        self.clean.clear();
        copy_without(text, &mut self.found, &mut self.clean);
        Some(&self.clean)
    }
}

fn find(text: &str, is_cut: bool, found: &mut Found) {
    let bytes = text.as_bytes();
    // A finder of one kind never reads a stretch twice, which keeps the search linear.
    let (mut urls_from, mut refusals_from, mut decoding_from) = (0, 0, 0);
    let (mut has_objects, mut has_yaml) = (false, false);
    scan::any_suspect::<Unremarkable>(bytes, |mark| {
        let before = &bytes[..mark];
        match bytes[mark..] {
            [b'{', ..] => has_objects = true,
            [b'(', ..] if before.ends_with(b"ByteString") => has_objects = true,
            [b':', b'/', b'/', ..] if mark >= urls_from => {
                urls_from = urls::find(bytes, mark, is_cut, found);
            }
            _ if decoding::starts_after(before) && mark >= decoding_from => {
                decoding_from = decoding::find(text, mark, found);
            }
            [b':', b' ' | b'\n' | b'\r' | b'\\', ..] => {
                has_yaml |= yaml::KEYS.iter().any(|key| before.ends_with(key.as_bytes()));
                if mark >= refusals_from {
                    refusals_from = refusals::find(text, mark, found);
                }
            }
            _ => {}
        }
        false
    });
    if has_objects {
        objects::find(bytes, found);
    }
    if has_yaml {
        yaml::find(text, is_cut, found);
    }
}

fn copy_without(text: &str, found: &mut Found, clean: &mut String) {
    found.sort_unstable_by_key(|range| range.start);
    let mut copied = None;
    for range in found {
        // Finders stop at ASCII, so this only fails for a range inside the one before.
        if let Some(kept) = text.get(copied.unwrap_or(0)..range.start)
            && Some(range.start) != copied
        {
            clean.extend([kept, REDACTED]);
        }
        copied = copied.max(Some(range.end));
    }
    clean.push_str(text.get(copied.unwrap_or(0)..).unwrap_or_default());
}
