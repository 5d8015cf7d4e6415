//! How values read at a terminal.

use super::{GUTTER, Pretty, further_lines, harmless};
use crate::format::{key, logfmt};
use crate::text::Burst;
use crate::text::escape::{self, Quoting};
use crate::value::walk::{Container, JsonStyle, Lead, Nest, Pen, Syntax};
use crate::value::{Scalar, Slot};

impl Syntax for Pretty {
    key::words!(logfmt::ERROR_KEY);

    fn text(&self, pen: &mut Pen, text: &str) {
        if text.is_empty() || !logfmt::push_bare(pen.out(), text) {
            let write = if text.contains('\n') { further_lines } else { logfmt::string };
            write(pen.out(), text);
        }
    }

    fn scalar(&self, pen: &mut Pen, scalar: &Scalar<'_>) {
        logfmt::scalar(pen.out(), scalar);
    }

    fn open(&self, pen: &mut Pen, container: Container) -> &dyn Syntax {
        if container == Container::Changes { &Changes } else { Inline.open(pen, container) }
    }

    fn close(&self, pen: &mut Pen, inner: &Nest) {
        match (inner.container, inner.len) {
            (Container::Changes, 0) => pen.out().push(b"[]"),
            (Container::Changes, _) => {}
            _ => Inline.close(pen, inner),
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
    fn key(&self, pen: &mut Pen, slot: &Slot<'_>) {
        if pen.nest.len > 0 {
            pen.out().push(b", ");
        }
        if pen.nest.container == Container::Object {
            self.text(pen, escape::clip(slot.key, pen.limit));
            pen.out().push(b": ");
        }
    }

    fn text(&self, pen: &mut Pen, text: &str) {
        match is_ambiguous(text) {
            true => JsonStyle::READABLE.string(pen.out(), text),
            false => logfmt::string(pen.out(), text),
        }
    }

    fn scalar(&self, pen: &mut Pen, scalar: &Scalar<'_>) {
        let out = pen.out();
        match scalar {
            Scalar::Ref(reference) if reference.parts().into_iter().any(is_ambiguous) => {
                out.byte(b'"');
                reference.parts().iter().for_each(|it| escape::escaped(out, it, Quoting::Strict));
                out.byte(b'"');
            }
            _ => logfmt::scalar(out, scalar),
        }
    }

    fn open(&self, pen: &mut Pen, container: Container) -> &dyn Syntax {
        pen.out().byte(container.brackets()[0]);
        self
    }

    fn close(&self, pen: &mut Pen, inner: &Nest) {
        pen.out().byte(inner.container.brackets()[1]);
    }
}

/// The items of a diff: changes, and notes about them on lines of their own.
struct Changes;

impl Syntax for Changes {
    fn key(&self, _: &mut Pen, _: &Slot<'_>) {}

    fn text(&self, pen: &mut Pen, text: &str) {
        pen.out().push_str(GUTTER);
        harmless(pen.out(), text);
    }

    fn scalar(&self, pen: &mut Pen, scalar: &Scalar<'_>) {
        pen.out().push_str(GUTTER);
        logfmt::scalar(pen.out(), scalar);
    }

    fn open(&self, pen: &mut Pen, _: Container) -> &dyn Syntax {
        pen.path.clear();
        &Change
    }

    /// An object with no sides is a note, whose text has been taken for a path.
    fn close(&self, pen: &mut Pen, inner: &Nest) {
        if let (1, Some(note)) = (inner.len, pen.path.as_bytes().strip_suffix(b": ")) {
            pen.pairs.bytes.push_str(GUTTER);
            pen.pairs.bytes.push(note);
        }
    }
}

/// One change. Its first entry is the path, which is kept to start the line of each side.
struct Change;

impl Syntax for Change {
    fn key(&self, pen: &mut Pen, slot: &Slot<'_>) {
        if pen.nest.len > 0 {
            pen.out().push_str(GUTTER);
            pen.out().push(if slot.key == "old" { b"- " } else { b"+ " });
            pen.pairs.bytes.push(pen.path.as_bytes());
        }
    }

    fn text(&self, pen: &mut Pen, text: &str) {
        if pen.nest.len > 0 {
            JsonStyle::READABLE.text(pen, text);
        } else if !text.is_empty() {
            harmless(&mut pen.path, text);
            pen.path.push(b": ");
        }
    }

    fn scalar(&self, pen: &mut Pen, scalar: &Scalar<'_>) {
        JsonStyle::READABLE.scalar(pen, scalar);
    }

    fn open(&self, pen: &mut Pen, container: Container) -> &dyn Syntax {
        JsonStyle::READABLE.open(pen, container)
    }

    fn close(&self, pen: &mut Pen, inner: &Nest) {
        JsonStyle::READABLE.close(pen, inner);
    }
}
