//! The common case of each instruction. `None` sends the instruction to `slow` instead, so a
//! step changes nothing before its last `?`.
//!
//! A call from a step makes its handler save registers. So a step that seldom needs one leaves it
//! to a `Flow`, or says with an `if` when it needs none.
//!
//! A step of arithmetic is at first for fixnums alone. Once its instruction has met another number,
//! the `Wide` twin takes over, which does floats too.

use super::fuse::{Opcode, Part};
use super::operand::*;
use super::quick::or_else;
use crate::compile::{Dst, Op, Proto, Site, Src};
use crate::heap::{Field as _, Frame, Pair, Ref, SHORT_LIST, Slot, Value};
use crate::number;
use crate::vm::{At, Variable, Vm};
use std::hint::cold_path;

pub enum Flow {
    Next,
    /// To a place that its instruction always leads to, so that a run can go on there.
    Then(At),
    Go(At),
    /// A call, of so many arguments, of anything but a closure that takes them as they are.
    CallAny(At, usize),
    /// The instruction is left to this function.
    Apart(fn(&mut Vm, At) -> At),
    PauseOnEntry(Ref<Proto>, Frame),
    PauseInLoop,
    Widen,
    Halt,
}

pub type Step = Option<Flow>;

#[inline(always)]
fn defined(value: Value) -> Option<Value> {
    (value != Value::ABSENT).then_some(value)
}

/// The operand of an instruction that boxes or unboxes.
#[inline(always)]
fn variable(operand: Value) -> Variable {
    // SAFETY: the compiler gives those only an assigned variable, which `NewBox` has filled.
    unsafe { Variable::from_value(operand) }
}

#[inline(always)]
fn go(at: At) -> Step {
    Some(Flow::Go(at))
}

/// Whether a call makes a frame, and so may overflow the stack.
const NESTED: bool = true;
const TAIL: bool = false;

/// For a step that may reach a limit's check, a stream or an observer. `switch.rs` must leave its
/// loop for one.
const UNLESS_SWITCHED: bool = !cfg!(target_family = "wasm");

impl Vm {
    #[inline(always)]
    fn step_into(&mut self, proto: Ref<Proto>, At { fp, .. }: At, nested: bool) -> Step {
        if (nested && fp > self.stack.limit) || self.heap.meter.burn() {
            cold_path();
            return Some(Flow::PauseOnEntry(proto, fp));
        }
        go(At { ip: proto.entry.get(), fp })
    }

    #[inline(always)]
    fn step_into_self(&mut self, entry: Ref<Op>, At { fp, .. }: At) -> Step {
        if fp > self.stack.limit || self.heap.meter.burn() {
            cold_path();
            return Some(Flow::PauseOnEntry(Site::of(fp.return_point()).proto, fp));
        }
        Some(Flow::Then(At { ip: entry, fp }))
    }

    #[inline(always)]
    fn step_into_closure(
        &mut self,
        callee: Value,
        proto: Ref<Proto>,
        at: At,
        nested: bool,
    ) -> Step {
        at.fp.set(0, callee);
        self.step_into(proto, at, nested)
    }

    #[inline(always)]
    pub fn step_into_any(&mut self, callee: Value, count: u16, at: At, nested: bool) -> Step {
        at.fp.set(0, callee);
        match callee.as_closure().map(Proto::of) {
            Some(proto) if proto.arity == usize::from(count) => self.step_into(proto, at, nested),
            _ => Some(Flow::CallAny(at, count.into())),
        }
    }

    /// Gives the first pair that `look` finds in a short list, or `#f`.
    #[inline(always)]
    fn search(
        &mut self,
        at: At,
        dst: Dst,
        list: Src,
        look: impl Fn(Pair) -> Option<Option<Pair>>,
    ) -> Step {
        let (mut rest, mut walked) = (at.get(list), 0);
        let found = loop {
            let Some(pair) = rest.as_pair() else { break rest.is_nil().then_some(Value::FALSE)? };
            match look(pair)? {
                Some(found) => break found.into(),
                None if walked == SHORT_LIST => return None,
                None => (rest, walked) = (pair.cdr(), walked + 1),
            }
        };
        self.heap.meter.spend(walked);
        at.set(dst, found)
    }

    #[inline(always)]
    fn vector_set(&mut self, at: At, a: Src, b: Src, value: Value) -> Step {
        let index = at.get(b).as_index();
        at.get(a).as_vector().filter(|vector| index < vector.len())?.set(
            &mut self.heap,
            index,
            value,
        );
        Some(Flow::Next)
    }
}

pub trait Instruction {
    const PART: Part;

    /// False if `run` is about to make a call that it seldom needs.
    fn is_quick(vm: &Vm, at: At) -> bool;
    fn run_as<const WIDE: bool>(vm: &mut Vm, at: At) -> Step;

    #[inline(always)]
    fn run(vm: &mut Vm, at: At) -> Step {
        if Self::PART.is_wide() {
            Self::run_as::<true>(vm, at)
        } else {
            Self::run_as::<false>(vm, at)
        }
    }
}

pub struct Wide<S>(S);

impl<S: Instruction> Instruction for Wide<S> {
    const PART: Part = S::PART.widened();

    #[inline(always)]
    fn is_quick(vm: &Vm, at: At) -> bool {
        S::is_quick(vm, at)
    }

    #[inline(always)]
    fn run_as<const WIDE: bool>(vm: &mut Vm, at: At) -> Step {
        S::run_as::<WIDE>(vm, at)
    }
}

/// Makes each arm an `Instruction` of the same name. An arm that ends in `; Next` is run for its
/// effect.
macro_rules! steps {
    (|$vm:ident, $at:ident, $wide:ident| $(
        $name:ident { $($field:ident),* } $(if $quick:expr)? => $step:expr $(; $next:ident)?,
    )*) => {$(
        pub struct $name;

        impl Instruction for $name {
            const PART: Part = Part(Opcode::$name as u8);

            #[inline(always)]
            #[allow(unused_variables)]
            fn is_quick($vm: &Vm, $at: At) -> bool {
                decode!($at, $name $($field)*);
                true $(&& $quick)?
            }

            // With debug assertions, inlining every step would take minutes to compile.
            #[cfg_attr(debug_assertions, inline(never))]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn run_as<const $wide: bool>($vm: &mut Vm, $at: At) -> Step {
                decode!($at, $name $($field)*);
                let _ = &$vm;
                $step $(; Some(Flow::$next))?
            }
        }
    )*};
}

macro_rules! decode {
    ($at:ident, $name:ident $($field:ident)*) => {
        // SAFETY: dispatch comes here by the handler that `fuse` chose for this instruction or
        // for the start of its run, after matching their opcodes.
        let Op::$name { $($field,)* .. } = *$at.ip else { unsafe { std::hint::unreachable_unchecked() } };
    };
}

steps! { |vm, at, WIDE|
    Move { dst, src } => at.set(dst, at.get(src)),
    Const { dst, k } => at.set(dst, k),
    Load { dst, slot } => at.set(dst, defined(Slot::get(&slot))?),
    SetGlobal { src, undoable, slot } if vm.sets_quickly(slot.stamp.get(), at.get(src)) => vm.set_global(&slot, at.get(src), undoable, at.ip); Next,
    Free { dst, index } => at.set(dst, at.free(index.into())),
    FreeOf { dst, closure, index } => at.set(dst, at.get(closure).as_closure()?.free(index.into())),
    SetFree { closure, index, src } => at.get(closure).as_closure()?.set_free(&mut vm.heap, index.into(), at.get(src)); Next,
    NewBox { dst, src } if vm.heap.has_room(3) => at.set(dst, vm.new_variable(at.get(src))),
    Unbox { dst, cell } => at.set(dst, defined(variable(at.get(cell)).value())?),
    UnboxFree { dst, index } => at.set(dst, defined(variable(at.free(index.into())).value())?),
    SetBox { cell, src, undoable } if vm.sets_quickly(variable(at.get(cell)).stamp(), at.get(src)) => vm.set_variable(variable(at.get(cell)), at.get(src), undoable, Some(at.ip)); Next,
    Closure { dst, parts } if vm.heap.has_room(2 + parts.sources.len()) => {
        let sources = &*parts.sources;
        let closure = vm.heap.closure(parts.proto, sources.len(), move |index| at.part(sources[index]));
        at.set(dst, closure)
    },
    Make { dst, kind, parts } if vm.heap.has_room(1 + parts.sources.len()) => {
        let sources = &*parts.sources;
        let object = vm.heap.generate(kind, sources.len(), move |index| at.fp.get(sources[index] as usize));
        at.set(dst, object)
    },

    Jump { to } => Some(Flow::Then(at.after(to))),
    Loop { to } => {
        if vm.heap.meter.burn() {
            cold_path();
            return Some(Flow::PauseInLoop);
        }
        Some(Flow::Then(at.after(to)))
    },
    Return { src } => go(Vm::give_back(at.fp, at.get(src))),
    ReturnK { k } => go(Vm::give_back(at.fp, k)),
    Call { args, callee } => vm.step_into_any(at.get(callee), args.count, at.push_frame(args), NESTED),
    CallGlobal { args, slot } => vm.step_into_any(Slot::get(&slot), args.count, at.push_frame(args), NESTED),
    CallKnown { args, proto } => vm.step_into(proto, at.push_frame(args), NESTED),
    CallClosure { args, callee, proto } => vm.step_into_closure(at.get(callee), proto, at.push_frame(args), NESTED),
    CallSelf { args, entry } => vm.step_into_self(entry, at.push_frame(args)),
    CallOwn { args, entry } => {
        let (closure, inside) = (at.fp.get(0), at.push_frame(args));
        inside.fp.set(0, closure);
        vm.step_into_self(entry, inside)
    },
    CallNative { args, native } if UNLESS_SWITCHED => go(match (vm.natives[native].call)(vm, at.fp.above(args.base.into()).arguments(args.count.into())) {
        Ok(value) => Vm::resume(at.fp, at.ip.next().cast(), value),
        Err(fault) => vm.native_faulted(at, fault),
    }),
    TailCall { args, callee } => vm.step_into_any(at.get(callee), args.count, at, TAIL),
    TailCallGlobal { args, slot } => vm.step_into_any(Slot::get(&slot), args.count, at, TAIL),
    TailCallKnown { proto } => vm.step_into(proto, at, TAIL),
    TailCallClosure { callee, proto } => vm.step_into_closure(at.get(callee), proto, at, TAIL),

    Add { dst, a, b } => at.arithmetic::<WIDE>(dst, a, b, ADD),
    AddK { dst, a, b } => at.arithmetic::<WIDE>(dst, a, b, ADD),
    Sub { dst, a, b } => at.arithmetic::<WIDE>(dst, a, b, SUB),
    Mul { dst, a, b } => at.arithmetic::<WIDE>(dst, a, b, MUL),
    MulK { dst, a, b } => at.arithmetic::<WIDE>(dst, a, b, MUL),
    Div { dst, a, b } => {
        let (a, b) = (at.get(a), at.get(b));
        let (x, y) = Value::small_floats(a, b).or_else(|| mixed(a, b)).filter(|&(_, y)| y != 0.0)?;
        at.set(dst, Value::small_float(x / y)?)
    },
    Quotient { dst, a, b } => at.divide(dst, a, b, QUOTIENT),
    QuotientK { dst, a, b } => at.divide(dst, a, b, QUOTIENT),
    Remainder { dst, a, b } => at.divide(dst, a, b, REMAINDER),
    RemainderK { dst, a, b } => at.divide(dst, a, b, REMAINDER),
    Modulo { dst, a, b } => at.divide(dst, a, b, MODULO),
    ModuloK { dst, a, b } => at.divide(dst, a, b, MODULO),
    Abs { dst, a } => at.set(dst, at.get(a).small_abs()?),
    Sqrt { dst, a } => at.set(dst, Value::small_float(at.get(a).as_small_float().filter(|&x| x >= 0.0)?.sqrt())?),

    Cons { dst, a, b } if vm.heap.has_room(2) => at.set(dst, vm.heap.cons(at.get(a), at.get(b))),
    ConsK { dst, a, b } if vm.heap.has_room(2) => at.set(dst, vm.heap.cons(at.get(a), b)),
    Car { dst, a } => at.set(dst, at.get(a).as_pair()?.car()),
    Cdr { dst, a } => at.set(dst, at.get(a).as_pair()?.cdr()),
    Caar { dst, a } => at.set(dst, at.get(a).as_pair()?.car().as_pair()?.car()),
    Cadr { dst, a } => at.set(dst, at.get(a).as_pair()?.cdr().as_pair()?.car()),
    Cdar { dst, a } => at.set(dst, at.get(a).as_pair()?.car().as_pair()?.cdr()),
    Cddr { dst, a } => at.set(dst, at.get(a).as_pair()?.cdr().as_pair()?.cdr()),
    ListLength { dst, a } => {
        let (len, end) = at.get(a).skip(SHORT_LIST);
        end.is_nil().then(|| vm.heap.meter.spend(len))?;
        at.set(dst, len)
    },
    ListRef { dst, a, b } => {
        let index = Some(at.get(b).as_index()).filter(|&index| index <= SHORT_LIST)?;
        at.set(dst, at.get(a).skip(index).1.as_pair()?.car())
    },
    Memq { dst, a, b } => vm.search(at, dst, b, |pair| Some((pair.car() == at.get(a)).then_some(pair))),
    Assq { dst, a, b } => vm.search(at, dst, b, |pair| pair.car().as_pair().map(|entry| (entry.car() == at.get(a)).then_some(entry))),
    SetCar { a, b } if vm.heap.is_settled(at.get(b)) => at.get(a).as_pair()?.set_car(&mut vm.heap, at.get(b)); Next,
    SetCdr { a, b } if vm.heap.is_settled(at.get(b)) => at.get(a).as_pair()?.set_cdr(&mut vm.heap, at.get(b)); Next,
    Length { dst, a, kind } => at.set(dst, at.get(a).len_of(kind)?),
    VectorRef { dst, a, b } => at.element(dst, at.get(a).as_vector()?.as_slice(), b),
    VectorRefK { dst, a, b } => at.element(dst, at.get(a).as_vector()?.as_slice(), b),
    VectorSet { a, b, c } if vm.heap.is_settled(at.get(c)) => vm.vector_set(at, a, b, at.get(c)),
    VectorSetK { a, b, c } if vm.heap.is_settled(c) => vm.vector_set(at, a, b, c),
    StringRef { dst, a, b } => at.element(dst, at.get(a).as_string()?.chars(), b),
    StringSet { a, b, c } => *at.get(a).as_string()?.chars_mut().get_mut(at.get(b).as_index())? = at.get(c).as_char()?; Next,
    ByteRef { dst, a, b } => at.element(dst, at.get(a).as_bytes()?.bytes(), b),
    ByteSet { a, b, c } => *at.get(a).as_bytes()?.bytes_mut().get_mut(at.get(b).as_index())? = at.get(c).as_index().try_into().ok()?; Next,
    CharCode { dst, a } => at.set(dst, at.get(a).as_char()? as usize),
    // SAFETY: `define-record-type` gives these two only the index of one of that type's fields.
    RecordRef { dst, a, index, slot } => at.set(dst, unsafe { at.record(a, Slot::get(&slot))?.field(index.into()) }),
    RecordSet { a, index, b, slot } if vm.heap.is_settled(at.get(b)) => unsafe { at.record(a, Slot::get(&slot))?.set_field(&mut vm.heap, index.into(), at.get(b)) }; Next,
    // SAFETY: only the library can name `%field`, and it has made or checked the object.
    Field { dst, a, index } => at.set(dst, unsafe { at.get(a).assume_object().field(index.into()) }),

    IfLess { a, b, to } => at.compare::<WIDE>(to, a, LESS, b),
    IfLessK { a, b, to } => at.compare::<WIDE>(to, a, LESS, b),
    IfGreaterK { a, b, to } => at.compare::<WIDE>(to, a, GREATER, b),
    IfAtMost { a, b, to } => at.compare::<WIDE>(to, a, AT_MOST, b),
    IfAtMostK { a, b, to } => at.compare::<WIDE>(to, a, AT_MOST, b),
    IfAtLeastK { a, b, to } => at.compare::<WIDE>(to, a, AT_LEAST, b),
    IfEquals { a, b, to } => at.compare::<WIDE>(to, a, EQUALS, b),
    UnlessEquals { a, b, to } => at.compare::<WIDE>(to, a, DIFFERS, b),
    IfEqualsK { a, b, to } => at.compare::<WIDE>(to, a, EQUALS, b),
    UnlessEqualsK { a, b, to } => at.compare::<WIDE>(to, a, DIFFERS, b),
    IfSame { a, b, to } => at.jump(to, at.get(a) == at.get(b)),
    UnlessSame { a, b, to } => at.jump(to, at.get(a) != at.get(b)),
    IfSameK { a, b, to } => at.jump(to, at.get(a) == b),
    UnlessSameK { a, b, to } => at.jump(to, at.get(a) != b),
    IfPair { a, to } => at.jump(to, at.get(a).is_pair()),
    UnlessPair { a, to } => at.jump(to, !at.get(a).is_pair()),
    TestAlike { a, b, when, to } => match (at.get(a), at.get(b)) {
        (a, b) if a != b && a.is_pointer() && b.is_pointer() => None,
        (a, b) => at.jump(to, (a == b) == when),
    },
    TestChars { a, b, orders, to } => at.jump(to, orders >> (Value::char_order(at.get(a), at.get(b))? as i8 + 1) & 1 == 1),
    IfCharsK { a, b, to } => at.jump(to, Value::char_order(at.get(a), b)?.is_eq()),
    UnlessCharsK { a, b, to } => at.jump(to, Value::char_order(at.get(a), b)?.is_ne()),
    TestEven { a, when, to } => at.jump(to, (at.get(a).as_fixnum()? % 2 == 0) == when),
    TestTag { a, tag, when, to } => at.jump(to, at.get(a).has_tag(tag) == when),
    TestNumber { a, when, to } => at.jump(to, number::is_number(at.get(a)) == when),
    TestKind { a, kind, when, to } => at.jump(to, (at.get(a).kind() == Some(kind)) == when),
    TestRecord { a, b, when, to } => at.jump(to, at.record(a, at.get(b)).is_some() == when),

    Fail {} => or_else(vm.backtrack_quickly(1), Vm::fail),
    Apply {} if UNLESS_SWITCHED => go(vm.apply(at)),
    ApplyValues {} if UNLESS_SWITCHED => go(vm.apply_values(at)),
    Capture {} => or_else(vm.capture_quickly(at), Vm::capture),
    Throw {} => or_else(vm.throw_quickly(at), Vm::throw),
    Choose {} => or_else(vm.choose_quickly(at, Value::fixnum(0), Value::fixnum(at.fp.get(1).assume_fixnum() - 1)), Vm::choose_index),
    ChooseBetween {} => match (at.fp.get(1), at.fp.get(2)) {
        (low, high) if Value::scaled_fixnums(low, high).is_some() && low.is_before(high) => or_else(vm.choose_quickly(at, low, high), Vm::choose_between),
        _ => Some(Flow::Apart(Vm::choose_between)),
    },
    ChooseElement {} => or_else(at.fp.get(1).as_pair().and_then(|list| vm.choose_quickly(at, list.into(), Value::NIL)), Vm::choose_element),
    Retry {} => or_else(vm.backtrack_quickly(0), Vm::backtrack),
    Underflow {} => vm.underflow_quickly(at.fp.get(0)),
    Halt {} => Some(Flow::Halt),
}

/// It stands for every instruction that has no common case, so it reads none.
pub struct Reenter;

impl Instruction for Reenter {
    const PART: Part = Part(Opcode::Reenter as u8);

    fn is_quick(_: &Vm, _: At) -> bool {
        true
    }

    fn run_as<const WIDE: bool>(_: &mut Vm, _: At) -> Step {
        None
    }
}
