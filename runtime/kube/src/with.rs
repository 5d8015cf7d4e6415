//! Functions for `#[log(with = ..)]` that log Kubernetes' own types without allocating.
//!
//! Each takes the type itself, or any nest of references and `Option`s around it.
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

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use logevent::{LogValue, Shape, ValueWriter};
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

/// Writes a `Time` as the format writes a `SystemTime`.
pub fn time<F: Holds<Target = Time>>(field: &F) -> impl LogValue {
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
        note = "it takes a `Quantity`, a `Time` or a `BTreeMap<String, Quantity>`, in references \
                and `Option`s too"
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

impl Holds for Time {
    type Target = Self;

    fn write(&self, out: ValueWriter<'_>) {
        out.value(&SystemTime::from(self.0));
    }

    fn shape() -> Shape {
        SystemTime::log_shape()
    }
}

impl<F: Holds> Holds for &F {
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
