//! How a builtin is declared, once, and how its arguments are checked.

use super::Vm;
use crate::fault::{Fault, Result};
use crate::heap::{Bytes, Object, Pair, Str, Value};

pub type NativeFn = fn(&mut Vm, &[Value]) -> Result<Value>;

/// A builtin. Arity checks, type errors, library exports, help and the reference come from this.
pub struct Native {
    pub name: &'static str,
    /// The library that exports it. A name that starts with `%` is only for ambit's own library.
    pub library: &'static str,
    pub doc: &'static str,
    /// Their names, in one string: the loader relocates each pointer at every start.
    pub parameters: &'static str,
    pub least: usize,
    /// `usize::MAX` if it takes any number.
    pub most: usize,
    /// It has no effect, so it may be called more often than the program asks.
    pub is_pure: bool,
    /// Its caller has checked that the count of arguments lies between `least` and `most`.
    pub call: NativeFn,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    Rest,
}

impl Native {
    #[inline(always)]
    pub fn accepts(&self, count: usize) -> bool {
        (self.least..=self.most).contains(&count)
    }

    /// How it is called, as in `(make-vector len [fill])`.
    pub fn signature(&self) -> String {
        let mut text = format!("({}", self.name);
        let names = Vec::from_iter(self.parameters.split_whitespace());
        for (index, name) in names.iter().enumerate() {
            let name = name.trim_matches('_').replace('_', "-");
            text += &match index < self.least {
                true => format!(" {name}"),
                _ if self.most == usize::MAX && index + 1 == names.len() => format!(" {name} ..."),
                _ => format!(" [{name}]"),
            };
        }
        text + ")"
    }

    /// The least and the most arguments that `parameters` take.
    pub const fn arity(parameters: &[Presence]) -> (usize, usize) {
        let (mut least, mut index) = (0, 0);
        while index < parameters.len() {
            match parameters[index] {
                Presence::Required => least += 1,
                Presence::Optional => {}
                Presence::Rest => return (least, usize::MAX),
            }
            index += 1;
        }
        (least, parameters.len())
    }
}

/// A type that one argument can be checked against.
pub trait Argument: Sized {
    /// As in "a pair".
    const EXPECTED: &'static str;

    fn from_value(vm: &Vm, value: Value) -> Option<Self>;

    #[inline(always)]
    fn check(vm: &Vm, value: Value) -> Result<Self> {
        Self::from_value(vm, value).ok_or_else(|| Fault::wrong_type(Self::EXPECTED, value))
    }
}

/// A builtin's parameter: an [`Argument`], an `Option` of one, or `&[Value]` for all the rest.
pub trait Parameter<'a>: Sized {
    const PRESENCE: Presence;

    fn take(vm: &Vm, args: &'a [Value], index: usize) -> Result<Self>;
}

impl<T: Argument> Parameter<'_> for T {
    const PRESENCE: Presence = Presence::Required;

    #[inline(always)]
    fn take(vm: &Vm, args: &[Value], index: usize) -> Result<T> {
        T::check(vm, args[index])
    }
}

impl<T: Argument> Parameter<'_> for Option<T> {
    const PRESENCE: Presence = Presence::Optional;

    #[inline(always)]
    fn take(vm: &Vm, args: &[Value], index: usize) -> Result<Option<T>> {
        args.get(index).map(|&value| T::check(vm, value)).transpose()
    }
}

impl<'a> Parameter<'a> for &'a [Value] {
    const PRESENCE: Presence = Presence::Rest;

    #[inline(always)]
    fn take(_: &Vm, args: &'a [Value], index: usize) -> Result<&'a [Value]> {
        Ok(args.get(index..).unwrap_or_default())
    }
}

/// Implements [`Argument`]: `Type, "what it is", |vm, value| Option<Type>;`.
macro_rules! arguments {
    ($($type:ty, $expected:expr, |$vm:pat_param, $value:ident| $convert:expr;)*) => {$(
        impl $crate::vm::Argument for $type {
            const EXPECTED: &'static str = $expected;

            #[inline(always)]
            fn from_value($vm: &$crate::vm::Vm, $value: $crate::heap::Value) -> Option<Self> {
                $convert
            }
        }
    )*};
}
pub(crate) use arguments;

#[derive(Clone, Copy)]
pub struct Vector(pub Object);

/// A proper list, which has been measured.
#[derive(Clone, Copy)]
pub struct List {
    pub head: Value,
    pub len: usize,
}

#[derive(Clone, Copy)]
pub struct Procedure(pub Value);

/// A count of which any two past `MAX_COUNT` mean the same.
pub struct AtMost(pub usize);

/// No object is longer, and a few such counts can be added up. With 64 bits, no fixnum is larger.
const MAX_COUNT: u64 = usize::MAX as u64 / 4;
const A_NATURAL: &str = "an exact integer, zero or more";
const A_COUNT: &str =
    if usize::BITS == 32 { "an exact integer, zero or more and below 2^30" } else { A_NATURAL };

fn natural(value: Value) -> Option<u64> {
    value.as_fixnum()?.try_into().ok()
}

arguments! {
    Value, "a value", |_, value| Some(value);
    u64, A_NATURAL, |_, value| natural(value);
    usize, A_COUNT, |_, value| natural(value).filter(|&n| n <= MAX_COUNT).map(|n| n as usize);
    AtMost, A_NATURAL, |_, value| natural(value).map(|n| AtMost(n.min(MAX_COUNT) as usize));
    u8, "a byte, from 0 to 255", |_, value| u8::try_from(value.as_fixnum()?).ok();
    char, "a character", |_, value| value.as_char();
    Pair, "a pair", |_, value| value.as_pair();
    Str, "a string", |_, value| value.as_string();
    Bytes, "a bytevector", |_, value| value.as_bytes();
    Vector, "a vector", |_, value| value.as_vector().map(Vector);
    List, "a list", |_, value| value.list_len().map(|len| List { head: value, len });
    Procedure, "a procedure", |vm, value| vm.is_procedure(value).then_some(Procedure(value));
    crate::heap::Symbol, "a symbol", |vm, value| vm.heap.as_symbol(value).cloned();
}

/// Declares a file's builtins, as `pub static NATIVES`. Each body gives a `Result<Value>`, and is
/// also a plain function of that name. `, pure` after a name lets `map` call it natively.
///
/// ```text
/// builtins! {
///     library = "(scheme base)";
///
///     /// Returns a new vector of `len` elements, each of them `fill`.
///     "make-vector" => fn make_vector(vm, len: usize, fill: Option<Value>) { ... }
/// }
/// ```
macro_rules! builtins {
    ($(
        library = $library:literal;
        $(
            $(#[doc = $doc:literal])+
            $name:literal $(, $pure:ident)? => fn $function:ident($vm:pat_param $(, $parameter:ident: $type:ty)* $(,)?) $body:block
        )*
    )*) => {
        $($(
            $(#[doc = $doc])+
            #[inline]
            pub fn $function(
                $vm: &mut $crate::vm::Vm $(, $parameter: $type)*
            ) -> $crate::fault::Result<$crate::heap::Value> $body
        )*)*

        pub static NATIVES: &[$crate::vm::Native] = &[$($({
            use $crate::vm::Native;
            let arity = Native::arity(&[$(<$type as $crate::vm::Parameter>::PRESENCE),*]);
            Native {
                name: $name,
                library: $library,
                doc: concat!($($doc),+),
                parameters: stringify!($($parameter)*),
                least: arity.0,
                most: arity.1,
                is_pure: !stringify!($($pure)?).is_empty(),
                call: |vm, _args| {
                    let mut _index = 0;
                    $(
                        let $parameter = <$type as $crate::vm::Parameter>::take(vm, _args, _index)?;
                        _index += 1;
                    )*
                    $function(vm $(, $parameter)*)
                },
            }
        },)*)*];
    };
}
pub(crate) use builtins;
