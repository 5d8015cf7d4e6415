//! Records a value in order to compare it, which takes more of it than a line does.

use super::{Node, TOO_DEEP, Tape};
use crate::model::rank::Rank;
use crate::model::value::{Value, adapt};
use serde::Serialize;

/// Twenty times what etcd stores in one object.
const LIMIT: usize = 32 << 20;
/// As deep as serde_json reads.
const MAX_DEPTH: u16 = 128;

impl Tape {
    pub(crate) fn whole<T: Serialize + ?Sized>(value: &T) -> Self {
        let mut tape = Self { max_depth: MAX_DEPTH, ..Self::new(LIMIT, Rank::ALL) };
        let start = tape.mark();
        tape.record(Value::Lazy(&adapt::Serialized(&value)), usize::MAX);
        if tape.is_partial() {
            tape.rewind(start);
            tape.record(Value::Str("[error: too large to compare]"), usize::MAX);
            tape.has_failed = true;
        }
        tape
    }

    /// The value that [`Tape::whole`] recorded.
    pub(crate) fn root(&self) -> Node<'_> {
        self.fields().next().map_or(Node::Null, |field| field.node)
    }

    /// Whether `text` stands for a value that could not be recorded.
    pub(crate) fn is_placeholder(&self, text: &str) -> bool {
        self.has_failed && (text == TOO_DEEP || text.starts_with("[error: "))
    }
}
