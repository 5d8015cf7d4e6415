//! How values read at a terminal.

use super::{GUTTER, Pretty, further_lines, harmless};
use crate::format::{key, logfmt};
use crate::text::escape::{self, Quoting};
use crate::value::walk::{Container, JsonStyle, OpenContainer, Syntax, WriteState};
use crate::value::{Scalar, Slot};

impl Syntax for Pretty {
    fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
        key::word(state, slot, logfmt::ERROR_KEY);
    }

    fn text(&self, state: &mut WriteState, text: &str) {
        if text.is_empty() || !logfmt::push_bare(state.out(), text) {
            let write = if text.contains('\n') { further_lines } else { logfmt::string };
            write(state.out(), text);
        }
    }

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        logfmt::scalar(state.out(), scalar);
    }

    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        if container == Container::Changes { &Changes } else { Inline.open(state, container) }
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        match (inner.container, inner.len) {
            (Container::Changes, 0) => state.out().push(b"[]"),
            (Container::Changes, _) => {}
            _ => Inline.close(state, inner),
        }
    }
}

/// A value on one line, with only the quotes that it needs: `{pods: [shop/web-0], ttl: 3m0s}`.
struct Inline;

/// Inside a list or an object, their punctuation calls for quotes too.
fn is_ambiguous(text: &str) -> bool {
    text.contains([',', '[', ']', '{', '}'])
}

impl Syntax for Inline {
    fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
        if state.innermost.len > 0 {
            state.out().push(b", ");
        }
        if state.innermost.container == Container::Object {
            self.text(state, escape::clip(slot.key, state.limit));
            state.out().push(b": ");
        }
    }

    fn text(&self, state: &mut WriteState, text: &str) {
        match is_ambiguous(text) {
            true => JsonStyle::READABLE.string(state.out(), text),
            false => logfmt::string(state.out(), text),
        }
    }

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        let out = state.out();
        match scalar {
            Scalar::Ref(reference) if reference.parts().into_iter().any(is_ambiguous) => {
                out.byte(b'"');
                reference.parts().iter().for_each(|it| escape::escaped(out, it, Quoting::Strict));
                out.byte(b'"');
            }
            _ => logfmt::scalar(out, scalar),
        }
    }

    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        state.out().byte(container.brackets()[0]);
        self
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        state.out().byte(inner.container.brackets()[1]);
    }
}

/// The items of a diff: changes, and notes about them on lines of their own.
struct Changes;

impl Syntax for Changes {
    fn key(&self, _: &mut WriteState, _: &Slot<'_>) {}

    fn text(&self, state: &mut WriteState, text: &str) {
        state.out().push_str(GUTTER);
        harmless(state.out(), text);
    }

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        state.out().push_str(GUTTER);
        logfmt::scalar(state.out(), scalar);
    }

    fn open(&self, state: &mut WriteState, _: Container) -> &dyn Syntax {
        state.path.clear();
        &Change
    }

    /// An object with no sides is a note, whose text has been taken for a path.
    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        if let (1, Some(note)) = (inner.len, state.path.as_bytes().strip_suffix(b": ")) {
            state.pairs.bytes.push_str(GUTTER);
            state.pairs.bytes.push(note);
        }
    }
}

/// One change. Its first entry is the path, which is kept to start the line of each side.
struct Change;

impl Syntax for Change {
    fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
        if state.innermost.len > 0 {
            state.out().push_str(GUTTER);
            state.out().push(if slot.key == "old" { b"- " } else { b"+ " });
            state.pairs.bytes.push(state.path.as_bytes());
        }
    }

    fn text(&self, state: &mut WriteState, text: &str) {
        if state.innermost.len > 0 {
            JsonStyle::READABLE.text(state, text);
        } else if !text.is_empty() {
            harmless(&mut state.path, text);
            state.path.push(b": ");
        }
    }

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        JsonStyle::READABLE.scalar(state, scalar);
    }

    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        JsonStyle::READABLE.open(state, container)
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        JsonStyle::READABLE.close(state, inner);
    }
}
