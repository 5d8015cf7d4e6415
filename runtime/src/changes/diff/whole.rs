//! Records a value in order to compare it, which takes more of it than a line does.

use super::part::Part;
use super::rules::Rule;
use crate::value::capture::Serialized;
use crate::value::recording::{Node, Recording};
use crate::value::walk::WriteState;
use crate::value::{Rank, Scalar, Slot};
use serde::Serialize;

/// Twenty times what etcd stores in one object.
const LIMIT: usize = 32 << 20;
/// As deep as serde_json reads.
const MAX_DEPTH: u32 = 128;

#[derive(Clone)]
pub(super) struct Whole {
    recording: Recording,
    /// Whether some text in it may be a placeholder.
    has_failed: bool,
}

impl Whole {
    pub(super) fn of<T: Serialize + ?Sized>(value: &T) -> Self {
        let mut state = WriteState::new(LIMIT, Rank::ALL);
        state.max_depth = MAX_DEPTH;
        let recording = Recording::new(&mut state, &Slot::named(""), &Serialized(&value));
        if recording.value().is_cut {
            let recording = Recording::of(&"[error: too large to compare]", LIMIT, Rank::ALL);
            return Self { recording, has_failed: true };
        }
        Self { recording, has_failed: state.has_failed }
    }

    pub(super) fn root<'a>(&'a self, hides_secrets: bool, rules: Vec<Rule<'a>>) -> Part<'a> {
        let root = self.recording.value().field();
        let node = root.map_or(Node::Scalar(Scalar::Null), |root| root.node);
        Part::root(node, self.has_failed, hides_secrets, rules)
    }
}
