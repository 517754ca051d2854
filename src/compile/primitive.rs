//! The builtins that are instructions, for as long as their names keep their values.

use super::op::{Dst, Op, Src, To};
use crate::expand::{Expr, ExprKind};
use crate::heap::{Kind, Tag, Value};

type Unary = fn(Dst, Src) -> Op;

/// An instruction on two registers, and its twin on a register and a constant, if that suits it.
#[derive(Clone, Copy)]
pub struct Binary(pub fn(Dst, Src, Src) -> Op, pub fn(Dst, Src, Value) -> Option<Op>);

/// A jump, for when a test's answer is the flag.
type Jump<B> = fn(Src, B, bool, To) -> Op;

#[derive(Clone, Copy)]
pub struct Comparison {
    pub registers: Jump<Src>,
    pub constant: Option<Jump<Value>>,
}

#[derive(Clone, Copy)]
pub enum Primitive {
    /// One instruction after another, as `caddr` is a `cddr` and a `car`.
    Path(&'static [Unary]),
    /// Applied from left to right over two operands or more. The flag says that it commutes.
    Fold(Binary, bool),
    With(Binary, Value),
    Square,
    List,
    Make(Kind),
    Store2(fn(Src, Src) -> Op),
    Store3(fn(Src, Src, Src) -> Op, Option<fn(Src, Src, Value) -> Op>),
    Field,
    RecordRef,
    RecordSet,
    Require,
    Fail,
    Not,
    Test(Jump<()>),
    /// The second serves when the operands are swapped.
    Compare(Comparison, Comparison),
    CompareWith(Comparison, Value),
}

macro_rules! unary {
    ($($name:ident),*) => { Primitive::Path(&[$(|dst, a| Op::$name { dst, a }),*]) };
}

macro_rules! binary {
    ($name:ident) => {
        Binary(|dst, a, b| Op::$name { dst, a, b }, |_, _, _| None)
    };
    ($name:ident, $constant:ident) => {
        Binary(|dst, a, b| Op::$name { dst, a, b }, |dst, a, b| Some(Op::$constant { dst, a, b }))
    };
}

macro_rules! jump {
    ($yes:ident, $no:ident) => {
        |a, b, when, to| if when { Op::$yes { a, b, to } } else { Op::$no { a, b, to } }
    };
}

/// `a < b`, or else `b <= a`.
fn less(a: Src, b: Src, when: bool, to: To) -> Op {
    if when { Op::IfLess { a, b, to } } else { Op::IfAtMost { a: b, b: a, to } }
}

/// What to add in place of subtracting `b`. Zero has nothing, since `(+ -0.0 0)` loses the sign.
fn negated(b: Value) -> Option<Value> {
    match b.as_fixnum() {
        Some(0) => None,
        Some(n) => Value::try_fixnum(-n),
        None => Value::small_float(-b.as_small_float().filter(|x| !x.is_nan())?),
    }
}

const ADD: Binary = binary!(Add, AddK);
const SUB: Binary = Binary(
    |dst, a, b| Op::Sub { dst, a, b },
    |dst, a, b| Some(Op::AddK { dst, a, b: negated(b)? }),
);
pub const MUL: Binary = binary!(Mul, MulK);
pub const CONS: Binary = binary!(Cons, ConsK);

const fn comparison(registers: Jump<Src>, constant: Jump<Value>) -> Comparison {
    Comparison { registers, constant: Some(constant) }
}

const LESS: Comparison = comparison(less, jump!(IfLessK, IfAtLeastK));
const GREATER: Comparison =
    comparison(|a, b, when, to| less(b, a, when, to), jump!(IfGreaterK, IfAtMostK));
const AT_MOST: Comparison =
    comparison(|a, b, when, to| less(b, a, !when, to), jump!(IfAtMostK, IfGreaterK));
const AT_LEAST: Comparison =
    comparison(|a, b, when, to| less(a, b, !when, to), jump!(IfAtLeastK, IfLessK));
const EQUALS: Comparison =
    comparison(jump!(IfEquals, UnlessEquals), jump!(IfEqualsK, UnlessEqualsK));
const SAME: Comparison = comparison(jump!(IfSame, UnlessSame), jump!(IfSameK, UnlessSameK));
const ALIKE: Comparison =
    comparison(|a, b, when, to| Op::TestAlike { a, b, when, to }, jump!(IfSameK, UnlessSameK));
const CHARS: Comparison = comparison(chars::<{ Op::SAME }>, jump!(IfCharsK, UnlessCharsK));

fn chars<const ORDERS: u16>(a: Src, b: Src, when: bool, to: To) -> Op {
    Op::TestChars { a, b, orders: if when { ORDERS } else { !ORDERS }, to }
}

/// A comparison with no twin for a constant, so that its operands are never swapped.
fn in_order(registers: Jump<Src>) -> Primitive {
    let comparison = Comparison { registers, constant: None };
    Primitive::Compare(comparison, comparison)
}

/// The most operands that are worth scattering.
const MAX_OPERANDS: usize = 16;

impl Primitive {
    /// The primitive for a call of the builtin `name`, which accepts `args`.
    pub fn find(name: &str, args: &[Expr]) -> Option<Primitive> {
        use Primitive::{Compare, CompareWith, Fold, Path, Test, With};
        let (zero, one) = (Value::fixnum(0), Value::fixnum(1));
        let is_global = |index: usize| matches!(args[index].kind, ExprKind::Global(_));
        let is_constant = |index: usize| matches!(args[index].kind, ExprKind::Constant(_));
        Some(match (name, args.len()) {
            (_, count) if count > MAX_OPERANDS => return None,
            ("+", 2..) => Fold(ADD, true),
            ("-", 2..) => Fold(SUB, false),
            ("*", 2..) => Fold(MUL, true),
            ("/", 2..) => Fold(binary!(Div), false),
            ("-", 1) => With(MUL, Value::fixnum(-1)),
            ("1+" | "inc", _) => With(ADD, one),
            ("1-" | "-1+" | "dec", _) => With(SUB, one),
            ("square", _) => Primitive::Square,
            ("quotient" | "truncate-quotient", _) => Fold(binary!(Quotient, QuotientK), false),
            ("remainder" | "truncate-remainder", _) => Fold(binary!(Remainder, RemainderK), false),
            ("modulo" | "floor-remainder", _) => Fold(binary!(Modulo, ModuloK), false),
            ("abs", _) => unary!(Abs),
            ("sqrt", _) => unary!(Sqrt),

            ("cons", _) => Fold(CONS, false),
            ("list", _) => Primitive::List,
            ("vector", _) => Primitive::Make(Kind::Vector),
            ("values", 2..) => Primitive::Make(Kind::Values),
            ("%make-record", _) => Primitive::Make(Kind::Record),
            ("%internal", _) => Primitive::Make(Kind::Internal),
            ("car", _) => unary!(Car),
            ("cdr", _) => unary!(Cdr),
            ("caar", _) => unary!(Caar),
            ("cadr", _) => unary!(Cadr),
            ("cdar", _) => unary!(Cdar),
            ("cddr", _) => unary!(Cddr),
            ("caadr", _) => unary!(Cadr, Car),
            ("cadar", _) => unary!(Cdar, Car),
            ("caddr", _) => unary!(Cddr, Car),
            ("cdadr", _) => unary!(Cadr, Cdr),
            ("cdddr", _) => unary!(Cddr, Cdr),
            ("cadddr", _) => unary!(Cddr, Cadr),
            ("length", _) => unary!(ListLength),
            ("list-ref", _) => Fold(binary!(ListRef), false),
            ("memq", _) => Fold(binary!(Memq), false),
            ("assq", _) => Fold(binary!(Assq), false),
            ("set-car!", _) => Primitive::Store2(|a, b| Op::SetCar { a, b }),
            ("set-cdr!", _) => Primitive::Store2(|a, b| Op::SetCdr { a, b }),
            ("vector-length", _) => Path(&[|dst, a| Op::Length { dst, a, kind: Kind::Vector }]),
            ("string-length", _) => Path(&[|dst, a| Op::Length { dst, a, kind: Kind::String }]),
            ("bytevector-length", _) => Path(&[|dst, a| Op::Length { dst, a, kind: Kind::Bytes }]),
            ("vector-ref", _) => Fold(binary!(VectorRef, VectorRefK), false),
            ("string-ref", _) => Fold(binary!(StringRef), false),
            ("bytevector-u8-ref", _) => Fold(binary!(ByteRef), false),
            ("vector-set!", _) => Primitive::Store3(
                |a, b, c| Op::VectorSet { a, b, c },
                Some(|a, b, c| Op::VectorSetK { a, b, c }),
            ),
            ("string-set!", _) => Primitive::Store3(|a, b, c| Op::StringSet { a, b, c }, None),
            ("bytevector-u8-set!", _) => Primitive::Store3(|a, b, c| Op::ByteSet { a, b, c }, None),
            ("char->integer", _) => unary!(CharCode),
            ("%cell-ref", _) => Primitive::Path(&[|dst, cell| Op::Unbox { dst, cell }]),
            ("%make-stamped-cell", _) => Primitive::Make(Kind::Cell),
            ("%settle-cell!", _) => {
                Primitive::Store2(|cell, src| Op::SetBox { cell, src, undoable: false })
            }
            ("%field", _) if is_constant(1) => Primitive::Field,
            ("%record-ref", _) if is_global(1) => Primitive::RecordRef,
            ("%record-set!", _) if is_global(1) => Primitive::RecordSet,
            ("require", _) => Primitive::Require,
            ("fail", _) => Primitive::Fail,

            ("not", _) => Primitive::Not,
            ("<", 2) => Compare(LESS, GREATER),
            (">", 2) => Compare(GREATER, LESS),
            ("<=", 2) => Compare(AT_MOST, AT_LEAST),
            (">=", 2) => Compare(AT_LEAST, AT_MOST),
            ("=", 2) => Compare(EQUALS, EQUALS),
            ("eq?", 2) => Compare(SAME, SAME),
            ("eqv?" | "equal?", 2) => Compare(ALIKE, ALIKE),
            ("char=?", 2) => Compare(CHARS, CHARS),
            ("char<?", 2) => in_order(chars::<{ Op::BEFORE }>),
            ("char>?", 2) => in_order(chars::<{ Op::AFTER }>),
            ("char<=?", 2) => in_order(chars::<{ Op::BEFORE | Op::SAME }>),
            ("char>=?", 2) => in_order(chars::<{ Op::AFTER | Op::SAME }>),
            ("%record?", _) => in_order(|a, b, when, to| Op::TestRecord { a, b, when, to }),
            ("zero?", _) => CompareWith(EQUALS, zero),
            ("positive?", _) => CompareWith(GREATER, zero),
            ("negative?", _) => CompareWith(LESS, zero),
            ("null?", _) => CompareWith(SAME, Value::NIL),
            ("eof-object?", _) => CompareWith(SAME, Value::EOF),
            ("pair?", _) => {
                Test(
                    |a, (), when, to| {
                        if when { Op::IfPair { a, to } } else { Op::UnlessPair { a, to } }
                    },
                )
            }
            ("even?", _) => Test(|a, (), when, to| Op::TestEven { a, when, to }),
            ("odd?", _) => Test(|a, (), when, to| Op::TestEven { a, when: !when, to }),
            ("symbol?", _) => Test(|a, (), when, to| Op::TestTag { a, tag: Tag::Symbol, when, to }),
            ("char?", _) => Test(|a, (), when, to| Op::TestTag { a, tag: Tag::Char, when, to }),
            ("%native?", _) => {
                Test(|a, (), when, to| Op::TestTag { a, tag: Tag::Native, when, to })
            }
            ("number?", _) => Test(|a, (), when, to| Op::TestNumber { a, when, to }),
            ("vector?", _) => {
                Test(|a, (), when, to| Op::TestKind { a, kind: Kind::Vector, when, to })
            }
            ("string?", _) => {
                Test(|a, (), when, to| Op::TestKind { a, kind: Kind::String, when, to })
            }
            _ => return None,
        })
    }

    pub fn is_test(self) -> bool {
        matches!(
            self,
            Primitive::Not
                | Primitive::Test(_)
                | Primitive::Compare(..)
                | Primitive::CompareWith(..)
        )
    }
}
