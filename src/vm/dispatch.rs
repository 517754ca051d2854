//! The dispatch loop. Each arm is an instruction's common case, and the rest is out of line.

use super::{At, Vm};
use crate::compile::{Args, Dst, Op, Parts, Proto, Src};
use crate::heap::{Frame, Kind, Ref, Value};
use crate::number;
use std::hint::cold_path;

/// Where an operand's value comes from.
trait Operand: Copy {
    fn read(self, fp: Frame) -> Value;
}

impl Operand for Src {
    #[inline(always)]
    fn read(self, fp: Frame) -> Value {
        fp.get(usize::from(self.0))
    }
}

impl Operand for Value {
    #[inline(always)]
    fn read(self, _: Frame) -> Value {
        self
    }
}

/// Both as floats, if one is an immediate float and the other is too or is a modest fixnum.
#[inline(always)]
fn floats(a: Value, b: Value) -> Option<(f64, f64)> {
    if let (Some(x), Some(y)) = (a.as_small_float(), b.as_small_float()) {
        return Some((x, y));
    }
    cold_path();
    let modest = |value: Value| i32::try_from(value.as_fixnum()?).ok().map(f64::from);
    match a.as_small_float() {
        Some(x) => Some((x, modest(b)?)),
        None => Some((modest(a)?, b.as_small_float()?)),
    }
}

/// A dividend and a positive divisor, still scaled.
#[inline(always)]
fn divisible(a: Value, b: Value) -> Option<(i64, i64)> {
    Value::scaled_fixnums(a, b).filter(|&(_, divisor)| divisor > 0)
}

#[inline(always)]
fn element<T: Copy>(elements: &[T], index: Value) -> Option<T> {
    elements.get(index.as_index()).copied()
}

#[inline(always)]
fn part(parts: &Parts, index: usize, fp: Frame) -> Value {
    match parts.sources[index] {
        register @ 0.. => fp.get(register as usize),
        free => fp.get(0).assume_closure().free(!free as usize),
    }
}

impl Vm {
    /// Runs from `at` until a slow path ends the run.
    pub(super) fn dispatch(&mut self, at: At) {
        let At { mut ip, mut fp } = at;
        loop {
            macro_rules! go {
                ($at:expr) => {{
                    At { ip, fp } = $at;
                    continue;
                }};
            }
            // The value in `$option`, or else the instruction is done again out of line.
            macro_rules! fast {
                ($option:expr) => {
                    match $option {
                        Some(value) => value,
                        None => {
                            cold_path();
                            go!(self.slow_instruction(At { ip, fp }))
                        }
                    }
                };
            }
            macro_rules! set {
                ($dst:expr, $value:expr) => {{
                    let (Dst(register), value) = ($dst, $value);
                    fp.set(usize::from(register), value);
                }};
            }
            macro_rules! jump {
                ($to:expr, $condition:expr) => {
                    if $condition {
                        ip = ip.offset($to.0 as isize);
                        continue;
                    } else {
                        not_taken()
                    }
                };
            }
            macro_rules! arithmetic {
                ($dst:expr, $a:expr, $b:expr, |$m:ident, $n:ident| $fixnum:expr, $operator:tt) => {{
                    let (a, b) = ($a.read(fp), $b.read(fp));
                    if let Some(($m, $n)) = Value::scaled_fixnums(a, b) {
                        set!($dst, Value::from_scaled(fast!($fixnum)));
                    } else {
                        let (x, y) = fast!(floats(a, b));
                        set!($dst, fast!(Value::small_float(x $operator y)));
                    }
                }};
            }
            macro_rules! divide {
                ($dst:expr, $a:expr, $b:expr, |$m:ident, $n:ident| $scaled:expr) => {{
                    let ($m, $n) = fast!(divisible($a.read(fp), $b.read(fp)));
                    set!($dst, Value::from_scaled($scaled));
                }};
            }
            macro_rules! compare {
                ($to:expr, $when:literal, $a:ident $operator:tt $b:ident) => {{
                    let (a, b) = ($a.read(fp), $b.read(fp));
                    if let Some((m, n)) = Value::scaled_fixnums(a, b) {
                        jump!($to, (m $operator n) == $when)
                    } else {
                        let (x, y) = fast!(floats(a, b));
                        jump!($to, (x $operator y) == $when)
                    }
                }};
            }
            macro_rules! pair {
                ($value:expr) => {
                    fast!($value.as_pair())
                };
            }
            macro_rules! record {
                ($a:expr, $slot:expr) => {
                    fast!(
                        $a.read(fp)
                            .as_object(Kind::Record)
                            .filter(|record| record.field(0) == $slot.get().get())
                    )
                };
            }
            macro_rules! defined {
                ($value:expr) => {
                    fast!(Some($value).filter(|&value| value != Value::ABSENT))
                };
            }
            // Makes the callee's frame, unless this is a tail call.
            macro_rules! push_frame {
                ($args:expr) => {{
                    fp = fp.above(usize::from($args.base));
                    fp.set_return_point(ip.next().cast());
                }};
            }
            macro_rules! enter {
                ($proto:expr $(, $overflowed:expr)?) => {{
                    let proto: Ref<Proto> = $proto;
                    if self.heap.meter.burn() $(|| $overflowed)? {
                        cold_path();
                        go!(self.pause_on_entry(proto, fp))
                    }
                    ip = proto.entry.get();
                    continue;
                }};
            }
            macro_rules! call {
                ($callee:expr, $args:expr $(, $overflowed:expr)?) => {{
                    let (callee, count): (Value, _) = ($callee, usize::from($args.count));
                    fp.set(0, callee);
                    match callee.as_closure().map(Proto::of) {
                        Some(proto) if proto.arity == count => enter!(proto $(, $overflowed)?),
                        _ => go!(self.call_any(At { ip, fp }, count)),
                    }
                }};
            }
            macro_rules! resume {
                ($point:expr, $value:expr) => {{
                    let point = $point;
                    fp.set(usize::from(point.dst), $value);
                    ip = point.cast::<Op>().next();
                    continue;
                }};
            }
            macro_rules! give_back {
                ($value:expr) => {{
                    let (value, point) = ($value, fp.return_point());
                    fp = fp.caller();
                    resume!(point, value)
                }};
            }

            match *ip.get() {
                Op::Move { dst, src } => set!(dst, src.read(fp)),
                Op::Const { dst, k } => set!(dst, k),
                Op::Load { dst, slot } => set!(dst, defined!(slot.get().get())),
                Op::SetGlobal { src, undoable, slot } => {
                    self.set_global(&slot, src.read(fp), undoable)
                }
                Op::Define { .. } => go!(self.slow_instruction(At { ip, fp })),
                Op::Free { dst, index, .. } => {
                    set!(dst, fp.get(0).assume_closure().free(index.into()))
                }
                Op::SetFree { closure, index, src } => {
                    closure.read(fp).assume_closure().set_free(
                        &mut self.heap,
                        index.into(),
                        src.read(fp),
                    );
                }
                Op::Box { dst, src } => set!(dst, self.cell(src.read(fp))),
                Op::Unbox { dst, cell } => {
                    set!(dst, defined!(cell.read(fp).assume_object().field(0)))
                }
                Op::UnboxFree { dst, index, .. } => {
                    set!(
                        dst,
                        defined!(
                            fp.get(0).assume_closure().free(index.into()).assume_object().field(0)
                        )
                    );
                }
                Op::SetBox { cell, src, undoable } => {
                    self.set_cell(cell.read(fp).assume_object(), src.read(fp), undoable)
                }
                Op::Closure { dst, parts } => {
                    let closure = self
                        .heap
                        .closure(parts.proto, parts.sources.len(), |index| part(&parts, index, fp));
                    set!(dst, closure.into());
                }
                Op::Make { dst, kind, parts } => {
                    set!(
                        dst,
                        self.heap
                            .generate(kind, parts.sources.len(), |index| part(&parts, index, fp))
                            .into()
                    );
                }

                Op::Jump { to } => jump!(to, true),
                Op::Loop { to, site } => {
                    ip = ip.offset(to.0 as isize);
                    if self.heap.meter.burn() {
                        cold_path();
                        go!(self.pause_in_loop(At { ip, fp }, site))
                    }
                    continue;
                }
                Op::Return { src } => give_back!(src.read(fp)),
                Op::ReturnK { k } => give_back!(k),
                Op::Call { args, callee } => {
                    let callee = callee.read(fp);
                    push_frame!(args);
                    call!(callee, args, fp > self.stack.limit)
                }
                Op::CallGlobal { args, slot } => {
                    push_frame!(args);
                    call!(slot.get().get(), args, fp > self.stack.limit)
                }
                Op::CallKnown { args, proto } => {
                    push_frame!(args);
                    enter!(proto, fp > self.stack.limit)
                }
                Op::CallClosure { args, callee, proto } => {
                    let callee = callee.read(fp);
                    push_frame!(args);
                    fp.set(0, callee);
                    enter!(proto, fp > self.stack.limit)
                }
                Op::CallNative { args: Args { base, count }, native } => {
                    let args = fp.above(base.into()).arguments(count.into());
                    match (self.natives[native.native_index().unwrap_or_default()].call)(self, args)
                    {
                        Ok(value) => resume!(ip.next().cast::<crate::heap::ReturnPoint>(), value),
                        Err(fault) => go!(self.native_faulted(At { ip, fp }, fault)),
                    }
                }
                Op::TailCall { args, callee } => call!(callee.read(fp), args),
                Op::TailCallGlobal { args, slot } => call!(slot.get().get(), args),
                Op::TailCallKnown { proto, .. } => enter!(proto),
                Op::TailCallClosure { callee, proto, .. } => {
                    fp.set(0, callee.read(fp));
                    enter!(proto)
                }

                Op::Add { dst, a, b } => arithmetic!(dst, a, b, |m, n| m.checked_add(n), +),
                Op::AddK { dst, a, b } => arithmetic!(dst, a, b, |m, n| m.checked_add(n), +),
                Op::Sub { dst, a, b } => arithmetic!(dst, a, b, |m, n| m.checked_sub(n), -),
                Op::SubK { dst, a, b } => arithmetic!(dst, a, b, |m, n| m.checked_sub(n), -),
                Op::Mul { dst, a, b } => arithmetic!(dst, a, b, |m, n| m.checked_mul(n >> 2), *),
                Op::MulK { dst, a, b } => arithmetic!(dst, a, b, |m, n| m.checked_mul(n >> 2), *),
                Op::Div { dst, a, b } => {
                    let (x, y) = fast!(floats(a.read(fp), b.read(fp)).filter(|&(_, y)| y != 0.0));
                    set!(dst, fast!(Value::small_float(x / y)));
                }
                Op::Quotient { dst, a, b } => divide!(dst, a, b, |m, n| (m / n) << 2),
                Op::QuotientK { dst, a, b } => divide!(dst, a, b, |m, n| (m / n) << 2),
                Op::Remainder { dst, a, b } => divide!(dst, a, b, |m, n| m % n),
                Op::RemainderK { dst, a, b } => divide!(dst, a, b, |m, n| m % n),
                Op::Modulo { dst, a, b } => divide!(dst, a, b, |m, n| m.rem_euclid(n)),
                Op::ModuloK { dst, a, b } => divide!(dst, a, b, |m, n| m.rem_euclid(n)),
                Op::Abs { dst, a } => set!(dst, fast!(a.read(fp).small_abs())),

                Op::Cons { dst, a, b } => set!(dst, self.heap.cons(a.read(fp), b.read(fp))),
                Op::ConsK { dst, a, b } => set!(dst, self.heap.cons(a.read(fp), b)),
                Op::Car { dst, a } => set!(dst, pair!(a.read(fp)).car()),
                Op::Cdr { dst, a } => set!(dst, pair!(a.read(fp)).cdr()),
                Op::Caar { dst, a } => set!(dst, pair!(pair!(a.read(fp)).car()).car()),
                Op::Cadr { dst, a } => set!(dst, pair!(pair!(a.read(fp)).cdr()).car()),
                Op::Cdar { dst, a } => set!(dst, pair!(pair!(a.read(fp)).car()).cdr()),
                Op::Cddr { dst, a } => set!(dst, pair!(pair!(a.read(fp)).cdr()).cdr()),
                Op::SetCar { a, b } => pair!(a.read(fp)).set_car(&mut self.heap, b.read(fp)),
                Op::SetCdr { a, b } => pair!(a.read(fp)).set_cdr(&mut self.heap, b.read(fp)),
                Op::Length { dst, a, kind } => set!(dst, fast!(a.read(fp).len_of(kind)).into()),
                Op::VectorRef { dst, a, b } => {
                    set!(dst, fast!(element(fast!(a.read(fp).as_vector()).as_slice(), b.read(fp))))
                }
                Op::VectorRefK { dst, a, b } => {
                    set!(dst, fast!(element(fast!(a.read(fp).as_vector()).as_slice(), b)))
                }
                Op::VectorSet { a, b, c } => {
                    fast!(self.vector_set(a.read(fp), b.read(fp), c.read(fp)))
                }
                Op::VectorSetK { a, b, c } => fast!(self.vector_set(a.read(fp), b.read(fp), c)),
                Op::StringRef { dst, a, b } => set!(
                    dst,
                    fast!(element(fast!(a.read(fp).as_string()).chars(), b.read(fp))).into()
                ),
                Op::ByteRef { dst, a, b } => set!(
                    dst,
                    fast!(element(fast!(a.read(fp).as_bytes()).bytes(), b.read(fp))).into()
                ),
                Op::ByteSet { a, b, c } => {
                    let place = fast!(
                        fast!(a.read(fp).as_bytes()).bytes_mut().get_mut(b.read(fp).as_index())
                    );
                    *place = fast!(u8::try_from(c.read(fp).as_index()).ok());
                }
                Op::CharCode { dst, a } => set!(dst, (fast!(a.read(fp).as_char()) as usize).into()),
                Op::RecordRef { dst, a, index, slot } => {
                    set!(dst, record!(a, slot).field(index.into()))
                }
                Op::RecordSet { a, index, b, slot } => {
                    record!(a, slot).set_field(&mut self.heap, index.into(), b.read(fp))
                }
                Op::Field { dst, a, index } => {
                    set!(dst, a.read(fp).assume_object().field(index.into()))
                }

                Op::IfLess { a, b, to } => compare!(to, true, a < b),
                Op::UnlessLess { a, b, to } => compare!(to, false, a < b),
                Op::IfLessK { a, b, to } => compare!(to, true, a < b),
                Op::UnlessLessK { a, b, to } => compare!(to, false, a < b),
                Op::IfGreaterK { a, b, to } => compare!(to, true, a > b),
                Op::UnlessGreaterK { a, b, to } => compare!(to, false, a > b),
                Op::IfAtMost { a, b, to } => compare!(to, true, a <= b),
                Op::UnlessAtMost { a, b, to } => compare!(to, false, a <= b),
                Op::IfAtMostK { a, b, to } => compare!(to, true, a <= b),
                Op::UnlessAtMostK { a, b, to } => compare!(to, false, a <= b),
                Op::IfAtLeastK { a, b, to } => compare!(to, true, a >= b),
                Op::UnlessAtLeastK { a, b, to } => compare!(to, false, a >= b),
                Op::IfEquals { a, b, to } => compare!(to, true, a == b),
                Op::UnlessEquals { a, b, to } => compare!(to, false, a == b),
                Op::IfEqualsK { a, b, to } => compare!(to, true, a == b),
                Op::UnlessEqualsK { a, b, to } => compare!(to, false, a == b),
                Op::IfSame { a, b, to } => jump!(to, a.read(fp) == b.read(fp)),
                Op::UnlessSame { a, b, to } => jump!(to, a.read(fp) != b.read(fp)),
                Op::IfSameK { a, b, to } => jump!(to, a.read(fp) == b),
                Op::UnlessSameK { a, b, to } => jump!(to, a.read(fp) != b),
                Op::IfPair { a, to } => jump!(to, a.read(fp).is_pair()),
                Op::UnlessPair { a, to } => jump!(to, !a.read(fp).is_pair()),
                Op::TestAlike { a, b, when, to } => {
                    let (a, b) = (a.read(fp), b.read(fp));
                    fast!((a == b || !a.is_pointer() || !b.is_pointer()).then_some(()));
                    jump!(to, (a == b) == when)
                }
                Op::TestChars { a, b, when, to } => {
                    jump!(to, fast!(Value::same_char(a.read(fp), b.read(fp))) == when)
                }
                Op::IfCharsK { a, b, to } => jump!(to, fast!(Value::same_char(a.read(fp), b))),
                Op::UnlessCharsK { a, b, to } => jump!(to, !fast!(Value::same_char(a.read(fp), b))),
                Op::TestEven { a, when, to } => {
                    jump!(to, (fast!(a.read(fp).as_fixnum()) % 2 == 0) == when)
                }
                Op::TestSymbol { a, when, to } => jump!(to, a.read(fp).is_symbol() == when),
                Op::TestNumber { a, when, to } => jump!(to, number::is_number(a.read(fp)) == when),
                Op::TestKind { a, kind, when, to } => {
                    jump!(to, (a.read(fp).kind() == Some(kind)) == when)
                }
                Op::TestRecord { a, b, when, to } => {
                    jump!(
                        to,
                        a.read(fp)
                            .as_object(Kind::Record)
                            .is_some_and(|it| it.field(0) == b.read(fp))
                            == when
                    )
                }

                Op::Fail {} => go!(self.fail(At { ip, fp })),
                Op::Apply {} => go!(self.apply(At { ip, fp })),
                Op::ApplyValues {} => go!(self.apply_values(At { ip, fp })),
                Op::Capture {} => go!(self.capture(At { ip, fp })),
                Op::Throw {} => go!(self.throw(At { ip, fp })),
                Op::Choose {} => go!(self.choose_index(At { ip, fp })),
                Op::ChooseBetween {} => go!(self.choose_between(At { ip, fp })),
                Op::ChooseElement {} => go!(self.choose_element(At { ip, fp })),
                Op::Underflow {} => {
                    let (value, point) = (fp.get(0), fast!(self.stack.underflow()));
                    fp = point.0;
                    resume!(point.1, value)
                }
                Op::Halt {} => return,
                Op::Control { .. }
                | Op::Compile { .. }
                | Op::Reenter {}
                | Op::ReturnPoint { .. }
                | Op::End { .. } => {
                    go!(self.slow_instruction(At { ip, fp }))
                }
            }
            ip = ip.next();
        }
    }

    #[inline(always)]
    fn vector_set(&mut self, vector: Value, index: Value, value: Value) -> Option<()> {
        let vector = vector.as_vector().filter(|vector| index.as_index() < vector.len())?;
        vector.set_field(&mut self.heap, index.as_index(), value);
        Some(())
    }
}

/// Keeps a jump a branch. As a conditional move, it would stall the next dispatch on the test.
#[inline(always)]
fn not_taken() {
    std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
}
