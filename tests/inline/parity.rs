//! A call means what it means to tracing.

#![expect(
    clippy::deref_addrof,
    clippy::extra_unused_type_parameters,
    clippy::unnecessary_fold,
    clippy::unnecessary_literal_unwrap,
    reason = "the expressions are here for their syntax"
)]

use crate::{fields, witnessed};
use logevent::{Logger, testing};
use logevent_tests::formats;
use std::cell::RefCell;
use std::error::Error;
use std::num::{NonZero, Wrapping};
use tracing::Value;
use tracing::field::{Empty, debug, display};

/// Makes each call with both macros, which then have the same file and line.
macro_rules! same {
    ($($level:ident $arguments:tt;)*) => {$(
        compare(stringify!($arguments), &|| tracing::$level! $arguments, &|| {
            logevent::$level! $arguments;
        });
    )*};
}

#[track_caller]
fn compare(call: &str, theirs: &dyn Fn(), ours: &dyn Fn()) {
    assert_eq!(witnessed(ours), witnessed(theirs), "{call}");
    for (_, format) in formats() {
        let builder = || Logger::builder(format.clone()).name("app").caller(true).filter("trace");
        let expected = testing::capture(builder(), theirs);
        assert!(!expected.is_empty(), "{call}");
        assert_eq!(testing::capture(builder(), ours), expected, "{call}");
    }
}

#[derive(Debug)]
struct Pod {
    name: &'static str,
    r#type: u8,
}

const POD: Pod = Pod { name: "web-0", r#type: 2 };
const KEY: &str = "from a constant";

#[test]
fn levels_and_messages() {
    let (node, width, message) = ("node-1", 9, "held");
    same! {
        trace("a"); debug("a",); info(r#"a "b""#); warn(""); error("{{a}} 100%s\n");
        info("{node} {} {0:?} {named:>width$}", 1.5, named = 'x',);
        info(concat!("a ", 1)); info(std::concat!("a {}"), node);
        info("{}", std::collections::BTreeMap::<u8, u8>::new().len());
        info(message); info(%message, a = 1); info(a = 1, message = "last {}");
        info(message = 5, "both");
    }
}

#[test]
fn keys_and_sigils() {
    let (pod, zone, r#in) = (POD, "a", true);
    same! {
        info(zone); info(?zone); info(%zone); info(zone,); info(pod.name); info(r#in, "m");
        info(zone, ?pod, %pod.name, pod.r#type, "m {}", 1);
        info(a = 1, b = ?pod, c = %zone, a.b.c = 2, type = 3, r#fn.r#match = 4);
        info(a=%zone, b=?zone, c=-1, d=&zone, e=!r#in, f=*&2,);
        info("a key" = 1, "é\"" = ?zone, "c" = %zone, "m");
        info(a = 1, { KEY } = 2, { KEY } = ?zone, "m"); info({ KEY } = %zone);
        info(name = 1, target = 2, parent = 3, target.name = 4);
        info(a = 1, a = 2, level = 3, time = 4, msg = 5, err = 6, truncated = 7, "m");
        info({ a = 1, %zone }, "m {}", 2); info({ zone, }, "m");
    }
}

#[test]
fn settings() {
    let zone = "a";
    same! {
        info(target: "audit", "m"); info(target: KEY, zone); info(target: "t", ?zone, "m");
        info(name: "n", "m"); info(name: "n", a = 1); info(name: "n", target: "t", { a = 1 }, "m");
        info(parent: None, "m"); info(parent: None, %zone, a = 1);
        info(target: "t", parent: &tracing::info_span!("s", within = 1), zone, "m");
        info(name: "n", parent: tracing::info_span!("s", within = 1).id(), "m");
        info(name: "n", target: "t", parent: None, a = 1, "m {zone}");
    }
}

#[test]
fn every_value_of_tracings() {
    let error = std::io::Error::other("refused");
    let boxed: Box<dyn Error + Send + Sync> = "lost".into();
    same! {
        info(a = 1_u8, b = -1_i128, c = u128::MAX, d = 0.1_f32, e = f64::NAN, f = false, g = "");
        info(a = String::from("s"), b = Box::new(1), c = &&"s", d = &b"\x01\xff"[..], e = %"");
        info(a = Some(1), b = None::<&str>, c = Empty, d = Wrapping(1), e = NonZero::<u8>::MIN);
        info(a = format_args!("{}", 1), b = display(1), c = debug("s"), d = &1 as &dyn Value);
        info(error = &error as &dyn Error, cause = boxed, "m"); info(error = %error);
    }
}

#[test]
fn any_expression() {
    fn both<A: Default, B>() -> A {
        A::default()
    }
    let items = [1, 2];
    same! {
        info(a = both::<u8, u8>(), b = <Result<u8, u8>>::Ok(1).unwrap_or(2), c = 1 < 2, d = 2 > 1);
        info(a = items.iter().fold(0, |a, b| a + b), b = if items[0] == 1 { "x" } else { "y" });
        info(a = { let n = 1; n + 1 }, b = match items { [1, n] => n, _ => 0 }, c = 1 + 2 * 3);
        info(a = ?Pod { name: "a", r#type: 1 }, b = ?(0..2), c = 7 % 4, d = items.len() as f64);
    }
}

#[test]
fn a_macro_of_the_users_can_make_the_call() {
    macro_rules! wrapped {
        ($target:expr, $key:ident, $quoted:literal, $value:expr, $text:expr, $ty:ty, $int:ty, $($rest:tt)*) => {
            same! {
                info(target: $target, $key = $value, $quoted = %$value, b = $value * 2, $text);
                warn(a = { -$value }, b = ($value * 2).pow(2), c = stringify!($value), $text);
                warn("{} {}", $value * 2, [2 * $value][0]); warn(a = <$ty>::new(), b = 1 as $int);
                warn($text); warn($key = ?$value, $($rest)*);
            }
        };
    }
    let local = 1_i32;
    wrapped!("t", a, "q", local + 1, "m", String, u8, local, "{local}");
}

#[test]
fn arguments_run_once_in_tracings_order_and_not_at_all_when_filtered_out() {
    let order = RefCell::new(String::new());
    let run = |name| {
        order.borrow_mut().push(name);
        1
    };
    witnessed(|| tracing::info!(a = run('a'), b = %run('b'), "{}", run('m')));
    let expected = order.take();
    witnessed(|| logevent::info!(a = run('a'), b = %run('b'), "{}", run('m')));
    assert_eq!((order.take(), expected.len()), (expected, 3));

    fields(|| {
        logevent::debug!(a = run('a'), b = [run('b')], c = ?run('c'), "{}", run('m'));
        logevent::info!("m");
    });
    assert_eq!(order.take(), "");
}

#[test]
fn a_call_borrows_and_works_wherever_an_expression_does() {
    fn generic<T: tracing::Value, U: logevent::LogValue>(a: T, b: U) -> Option<(T, U)> {
        match Some(1) {
            Some(_) => logevent::info!(a, b, c = Some(3)?, "m"),
            None => logevent::warn!("never"),
        }
        Some((a, b))
    }
    async fn awaits() {
        logevent::info!(a = async { vec![1] }.await);
        logevent::info!(a = vec![1], "m");
        async {}.await;
    }
    fn is_send(_: impl Send) {}

    is_send(awaits());
    assert_eq!(fields(|| _ = generic(String::from("s"), vec![1])), r#","a":"s","b":[1],"c":3}"#);
}
