//! Functions for `#[log(with = ..)]` that log Kubernetes' own types without allocating.
//!
//! Each takes the type itself, or any nest of references, `Option`s, `Vec`s and slices around it.
//!
//! ```
//! use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
//! use logevent::{Format, LogEvent, Logger, testing};
//! use logevent_kube::with;
//!
//! #[derive(LogEvent)]
//! struct VolumeResized<'a> {
//!     #[log(with = with::quantity)]
//!     size: Option<&'a Quantity>,
//! }
//!
//! let line = testing::capture(Logger::builder(Format::logfmt()), || {
//!     VolumeResized { size: Some(&Quantity("20Gi".into())) }.emit();
//! });
//! assert!(line.ends_with("size=20Gi\n"));
//! ```

use crate::KRefExt;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, MicroTime, Time};
use k8s_openapi::jiff::Timestamp;
use kube::runtime::reflector::{Lookup, ObjectRef};
use logevent::{KRef, LogValue, Shape, ValueWriter};
use sealed::Holds;
use std::collections::BTreeMap;
use std::time::SystemTime;

/// Writes a `Quantity` as its text, such as `500m`.
pub fn quantity<F: Holds<Target = Quantity>>(field: &F) -> impl LogValue {
    Adapted(field)
}

/// Writes a `BTreeMap<String, Quantity>`, such as a container's requests, as an object.
pub fn quantities<F: Holds<Target = BTreeMap<String, Quantity>>>(field: &F) -> impl LogValue {
    Adapted(field)
}

/// Writes a `Time`, a `MicroTime` or the jiff `Timestamp` inside them, as the format writes a
/// `SystemTime`.
pub fn time<F: Holds<Target = Time>>(field: &F) -> impl LogValue {
    Adapted(field)
}

/// Writes an `ObjectRef` as a [`KRef`].
pub fn object_ref<F: Holds<Target = KRef<'static>>>(field: &F) -> impl LogValue {
    Adapted(field)
}

/// Writes a `Condition` as an object, with the keys that it has in the API.
pub fn condition<F: Holds<Target = Condition>>(field: &F) -> impl LogValue {
    Adapted(field)
}

struct Adapted<'a, F>(&'a F);

impl<F: Holds> LogValue for Adapted<'_, F> {
    fn log_value(&self, out: ValueWriter<'_>) {
        self.0.write(out);
    }

    fn log_shape() -> Shape {
        F::shape()
    }
}

mod sealed {
    use logevent::{Shape, ValueWriter};

    #[diagnostic::on_unimplemented(
        message = "`logevent_kube::with` cannot log `{Self}`",
        note = "it takes a `Quantity`, a `BTreeMap<String, Quantity>`, a `Time`, a `MicroTime`, a \
                `Timestamp`, an `ObjectRef` or a `Condition`, in references, `Option`s and lists too"
    )]
    pub trait Holds {
        type Target;

        fn write(&self, out: ValueWriter<'_>);
        fn shape() -> Shape;
    }
}

impl Holds for Quantity {
    type Target = Self;

    fn write(&self, out: ValueWriter<'_>) {
        out.value(&self.0);
    }

    fn shape() -> Shape {
        Shape::STRING
    }
}

impl Holds for BTreeMap<String, Quantity> {
    type Target = Self;

    fn write(&self, out: ValueWriter<'_>) {
        out.map(self.iter().map(|(resource, quantity)| (resource, &quantity.0)));
    }

    fn shape() -> Shape {
        Shape::map::<str, str>()
    }
}

impl Holds for Timestamp {
    type Target = Time;

    fn write(&self, out: ValueWriter<'_>) {
        out.value(&SystemTime::from(*self));
    }

    fn shape() -> Shape {
        SystemTime::log_shape()
    }
}

impl Holds for Time {
    type Target = Self;

    fn write(&self, out: ValueWriter<'_>) {
        self.0.write(out);
    }

    fn shape() -> Shape {
        Timestamp::shape()
    }
}

impl Holds for MicroTime {
    type Target = Time;

    fn write(&self, out: ValueWriter<'_>) {
        self.0.write(out);
    }

    fn shape() -> Shape {
        Timestamp::shape()
    }
}

impl<K: Lookup + ?Sized> Holds for ObjectRef<K> {
    type Target = KRef<'static>;

    fn write(&self, out: ValueWriter<'_>) {
        out.value(&self.kref());
    }

    fn shape() -> Shape {
        KRef::log_shape()
    }
}

/// What matters most comes first.
#[derive(LogValue)]
#[log(rename_all = "camelCase")]
struct LoggedCondition<'a> {
    r#type: &'a str,
    status: &'a str,
    reason: &'a str,
    message: &'a str,
    observed_generation: Option<i64>,
    last_transition_time: SystemTime,
}

impl Holds for Condition {
    type Target = Self;

    fn write(&self, out: ValueWriter<'_>) {
        out.value(&LoggedCondition {
            r#type: &self.type_,
            status: &self.status,
            reason: &self.reason,
            message: &self.message,
            observed_generation: self.observed_generation,
            last_transition_time: self.last_transition_time.0.into(),
        });
    }

    fn shape() -> Shape {
        LoggedCondition::log_shape()
    }
}

impl<F: Holds> Holds for [F] {
    type Target = F::Target;

    fn write(&self, out: ValueWriter<'_>) {
        out.list(self.iter().map(Adapted));
    }

    fn shape() -> Shape {
        Shape::list::<Adapted<'_, F>>()
    }
}

impl<F: Holds> Holds for Vec<F> {
    type Target = F::Target;

    fn write(&self, out: ValueWriter<'_>) {
        self[..].write(out);
    }

    fn shape() -> Shape {
        <[F]>::shape()
    }
}

impl<F: Holds + ?Sized> Holds for &F {
    type Target = F::Target;

    fn write(&self, out: ValueWriter<'_>) {
        F::write(self, out);
    }

    fn shape() -> Shape {
        F::shape()
    }
}

impl<F: Holds> Holds for Option<F> {
    type Target = F::Target;

    fn write(&self, out: ValueWriter<'_>) {
        if let Some(held) = self {
            held.write(out);
        }
    }

    fn shape() -> Shape {
        F::shape().optional()
    }
}
