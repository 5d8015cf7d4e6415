//! References to kube's objects.

use kube::Resource;
use kube::runtime::reflector::{Lookup, ObjectRef};
use logevent::KRef;

/// Gives `.kref()` to every [`Resource`] and to [`ObjectRef`].
///
/// `Marker` only keeps those two implementations apart, and is always inferred.
///
/// ```
/// use k8s_openapi::api::core::v1::Pod;
/// use kube::runtime::reflector::ObjectRef;
/// use logevent::KRef;
/// use logevent_kube::KRefExt;
///
/// let mut pod = Pod::default();
/// pod.metadata.name = Some("web-0".into());
/// pod.metadata.namespace = Some("shop".into());
///
/// assert_eq!(pod.kref(), KRef::namespaced("shop", "web-0"));
/// assert_eq!(ObjectRef::from_obj(&pod).kref(), pod.kref());
/// ```
pub trait KRefExt<Marker>: sealed::Sealed<Marker> {
    /// Borrows the name and the namespace. An object that has no name yet gives an empty one.
    fn kref(&self) -> KRef<'_>;
}

mod sealed {
    pub trait Sealed<Marker> {}
    pub enum OfResource {}
    pub enum OfReference {}
}

impl<K: Resource> sealed::Sealed<sealed::OfResource> for K {}

impl<K: Resource> KRefExt<sealed::OfResource> for K {
    fn kref(&self) -> KRef<'_> {
        let meta = self.meta();
        KRef::namespaced(
            meta.namespace.as_deref().unwrap_or(""),
            meta.name.as_deref().unwrap_or(""),
        )
    }
}

impl<K: Lookup + ?Sized> sealed::Sealed<sealed::OfReference> for ObjectRef<K> {}

impl<K: Lookup + ?Sized> KRefExt<sealed::OfReference> for ObjectRef<K> {
    fn kref(&self) -> KRef<'_> {
        KRef::namespaced(self.namespace.as_deref().unwrap_or(""), &self.name)
    }
}
