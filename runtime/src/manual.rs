//! The manual. If you are new here, start with the [`tutorial`].
//!
//! | If you | Read |
//! |---|---|
//! | write a controller | [`attributes`], [`inline`], [`migrating`], [`secrets`], [`outputs`], [`controllers`], [`changes`], [`metrics`], [`serving_metrics`], [`testing`], [`contract`], [`opentelemetry`], [`reading`] |
//! | run one | [`on_call`], [`configuration`], [`formats`], [`tool`], [`faults`] |
//! | are choosing a logger | [`comparison`], [`performance`], [`stability`] |
//! | contribute | [`architecture`] |

macro_rules! pages {
    ($($name:ident)*) => {$(
        #[doc = logevent_macros::__manual_page!($name)]
        pub mod $name {}
    )*};
}

pages! {
    architecture attributes changes comparison configuration contract controllers faults formats
    inline metrics migrating on_call opentelemetry outputs performance reading secrets
    serving_metrics stability testing tool tutorial
}
