//! The entries of an object, in the order of their keys.

use super::tree::Tree;

type Entry = (Box<str>, Tree);

/// Not a `BTreeMap`, whose smallest node is several times the size of most Kubernetes objects.
#[derive(Clone)]
pub(super) struct Object(Vec<Entry>);

impl Object {
    pub(super) fn get(&self, key: &str) -> Option<&Tree> {
        self.position(key).map(|at| &self.0[at].1)
    }

    pub(super) fn get_mut(&mut self, key: &str) -> Option<&mut Tree> {
        self.position(key).map(|at| &mut self.0[at].1)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &Tree)> {
        self.0.iter().map(|(key, value)| (&**key, value))
    }

    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut Tree> {
        self.0.iter_mut().map(|(_, value)| value)
    }

    pub(super) fn into_entries(self) -> impl Iterator<Item = Entry> {
        self.0.into_iter()
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.0.binary_search_by_key(&key, |(key, _)| key).ok()
    }
}

impl FromIterator<Entry> for Object {
    /// Of a repeated key the last value counts, as it does for those who read the JSON.
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.reverse();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|a, b| a.0 == b.0);
        Self(entries)
    }
}
