//! References to Kubernetes objects.

use crate::text::escape::clip;
use std::fmt;

/// A reference to a Kubernetes object, written as klog's `KRef` is.
///
/// JSON formats give `{"name":"web-0","namespace":"shop"}` and text formats `shop/web-0`.
///
/// ```
/// use logevent::KRef;
///
/// assert_eq!(KRef::namespaced("shop", "web-0").to_string(), "shop/web-0");
/// assert_eq!(KRef::new("node-1").to_string(), "node-1");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KRef<'a> {
    namespace: &'a str,
    name: &'a str,
}

impl<'a> KRef<'a> {
    /// Refers to an object that has no namespace, such as a node.
    pub const fn new(name: &'a str) -> Self {
        Self { namespace: "", name }
    }

    /// Refers to an object in a namespace. An empty namespace means none.
    pub const fn namespaced(namespace: &'a str, name: &'a str) -> Self {
        Self { namespace, name }
    }

    /// The object's name.
    pub const fn name(&self) -> &'a str {
        self.name
    }

    /// The object's namespace, if it has one.
    pub const fn namespace(&self) -> Option<&'a str> {
        if self.namespace.is_empty() { None } else { Some(self.namespace) }
    }

    /// The length of the longer of its two names.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.namespace.len().max(self.name.len())
    }

    pub(crate) fn clipped(&self, limit: usize) -> Self {
        Self { namespace: clip(self.namespace, limit), name: clip(self.name, limit) }
    }

    /// The pieces of the text form.
    pub(crate) fn parts(&self) -> [&'a str; 3] {
        [self.namespace, if self.namespace.is_empty() { "" } else { "/" }, self.name]
    }
}

impl fmt::Display for KRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts().into_iter().try_for_each(|part| f.write_str(part))
    }
}
