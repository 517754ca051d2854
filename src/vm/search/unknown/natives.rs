//! How each builtin is called, once an engine has made an unknown.
//!
//! An unknown is of no type that a builtin accepts. So most need nothing here: one that wants a
//! number objects, the unknown is decided, and the call is made again. `equal?` and its hash object
//! in the same way. `TREATMENTS` lists the rest: those that can do without deciding, and those that
//! would give a wrong answer without objecting.

use super::Store;
use super::arithmetic::{self, Answer, Operation, Relation};
use super::claim::Claim;
use super::domain::Var;
use super::plain::{plain, unknowns_in};
use super::sum::{Sum, is_summable, is_unknown};
use crate::compile::{Op, Src};
use crate::fault::{Fault, Result};
use crate::heap::table::Table;
use crate::heap::{Kind, Value};
use crate::number::{ONE, ZERO};
use crate::vm::{At, Native, Vm};

#[derive(Clone, Copy, PartialEq)]
pub enum Treatment {
    Usual,
    /// As `Usual`, and it has no effect, so that a look ahead may call it.
    Harmless,
    OneIf,
    Compute(Operation),
    Compare(Relation),
    CompareWithZero(Relation),
    Parity(Value),
    Distinct,
    Element,
    /// It says the same of every exact integer.
    Classifies,
    /// It goes by the identity of its arguments.
    Same,
    /// It seeks an element of a list, or a key if the flag says so.
    Seeks(bool),
    /// It takes a table and a key.
    Key,
    ChangesByKey,
    /// It reads all that is in its arguments.
    Whole,
    /// The same, and it makes a string.
    Formats,
    /// Its last argument is a solution.
    Solution,
    /// It ends a top-level form, and its first argument is the time when that began.
    EndsForm,
    /// Its arguments are about to run inside a new collector.
    Encloses,
    /// It makes an object that can be changed.
    Makes,
    /// It changes the element of its first argument whose index is its second.
    SetsElement,
    SetsField,
    SetsAll,
    /// It changes a table, as this native does undoably.
    SetsEntry(&'static str),
}

const TREATMENTS: &[(&str, Treatment)] = {
    use {Operation::*, Relation::*, Treatment::*};
    &[
        ("+", Compute(Add)),
        ("-", Compute(Subtract)),
        ("*", Compute(Multiply)),
        ("square", Compute(Square)),
        ("abs", Compute(Abs)),
        ("max", Compute(Max)),
        ("min", Compute(Min)),
        ("quotient", Compute(Quotient)),
        ("floor-quotient", Compute(FloorQuotient)),
        ("remainder", Compute(Remainder)),
        ("modulo", Compute(Modulo)),
        ("=", Compare(Equal)),
        ("<", Compare(Less)),
        ("<=", Compare(AtMost)),
        (">", Compare(Greater)),
        (">=", Compare(AtLeast)),
        ("zero?", CompareWithZero(Equal)),
        ("positive?", CompareWithZero(Greater)),
        ("negative?", CompareWithZero(Less)),
        ("even?", Parity(ZERO)),
        ("odd?", Parity(ONE)),
        ("distinct?", Distinct),
        ("list-ref vector-ref", Element),
        ("one-if", OneIf),
        ("number? complex? real? rational? integer? exact-integer? exact? inexact?", Classifies),
        ("finite? infinite? nan?", Classifies),
        ("eq? eqv? equal? hash-by-identity", Same),
        ("memq memv %member", Seeks(false)),
        ("assq assv %assoc", Seeks(true)),
        ("%table-ref", Key),
        ("%undoable-table-set! %undoable-table-delete!", ChangesByKey),
        ("display write write-shared write-simple print pretty-print", Whole),
        ("format", Formats),
        ("hash %exit-code emergency-exit %plain", Whole),
        ("%solution %settled", Solution),
        // What is written to a port or read from it stays so, and each branch must get its own.
        ("open-output-string open-output-bytevector", Solution),
        ("open-input-string open-input-bytevector", Solution),
        ("make-vector vector vector-copy vector-append list->vector %reversed->vector", Makes),
        ("make-string string string-copy substring string-append list->string", Makes),
        ("string-upcase string-downcase string-foldcase string-reverse string-join", Makes),
        ("string-pad-left string-pad-right number->string string->vector vector->string", Makes),
        ("make-bytevector bytevector bytevector-copy bytevector-append", Makes),
        ("utf8->string string->utf8 get-output-string get-output-bytevector", Makes),
        ("%make-record %make-table hash-table-copy", Makes),
        ("vector-set! string-set! bytevector-u8-set!", SetsElement),
        ("%record-set!", SetsField),
        ("vector-fill! vector-copy! string-fill! string-copy! bytevector-copy!", SetsAll),
        ("read-bytevector!", SetsAll),
        ("%table-set!", SetsEntry("%undoable-table-set!")),
        ("%table-delete!", SetsEntry("%undoable-table-delete!")),
        ("%drop-choices! %decide-since", EndsForm),
        ("%decide-in-reach", Encloses),
        (
            "require fail procedure? symbol? list? list-tail string=? %check-list %shortest %table-custom?",
            Harmless,
        ),
    ]
};

impl Treatment {
    pub fn of(native: &Native) -> Treatment {
        let is_listed = |names: &str| names.split(' ').any(|name| name == native.name);
        TREATMENTS.iter().find(|row| is_listed(row.0)).map_or(Treatment::Usual, |row| row.1)
    }

    pub fn is_harmless(self) -> bool {
        use Treatment::*;
        matches!(self, Harmless | OneIf | Compute(_) | Compare(_) | CompareWithZero(_) | Parity(_))
            || matches!(self, Distinct | Element | Classifies | Same | Seeks(_) | Key)
    }
}

/// What a call comes to.
pub enum Reply {
    Value(Value),
    /// True or false, as this turns out. The domains do not settle it.
    Test(Claim),
    /// It is to be made again once this holds, and otherwise is an error.
    Provided(Claim),
    /// It is to be made again once these are decided.
    Waits(Vec<Var>),
    /// The library must seek, deciding each element as it comes to it.
    Seek(bool),
    /// It is to be made again with integers for the unknowns in the argument at this index.
    Needs(usize),
}

impl Vm {
    pub(super) fn treatment(&self, native: Value) -> Treatment {
        native.native_index().map_or(Treatment::Usual, |index| self.unknowns.treatments[index])
    }

    /// Whether the common case of the instruction `at` might take an unknown for what it is not, or
    /// pass over what `own` must hear of.
    #[inline(always)]
    pub fn might_mistake(&self, at: At) -> bool {
        let get = |Src(register)| at.fp.get(register.into());
        match *at.ip {
            Op::IfSame { a, b, .. } | Op::UnlessSame { a, b, .. } | Op::TestAlike { a, b, .. } => {
                is_unknown(get(a)) || is_unknown(get(b))
            }
            Op::IfSameK { a, b, .. } | Op::UnlessSameK { a, b, .. } => {
                b.is_fixnum() && is_unknown(get(a))
            }
            Op::TestNumber { a, .. } => is_unknown(get(a)),
            Op::Memq { a, .. } | Op::Assq { a, .. } => get(a).is_fixnum() || is_unknown(get(a)),
            Op::VectorSet { a, .. }
            | Op::VectorSetK { a, .. }
            | Op::RecordSet { a, .. }
            | Op::StringSet { a, .. }
            | Op::ByteSet { a, .. } => self.is_own(get(a)),
            Op::Make { kind: Kind::Vector | Kind::Record, .. } => {
                !self.stored(Store::Made).is_nil()
            }
            Op::CallNative { .. } => true,
            _ => false,
        }
    }

    /// Calls `native`, which accepts `args`, as far as that takes no choice. It never gives `Needs`.
    pub(super) fn attempt(&mut self, native: Value, args: &mut [Value]) -> Result<Reply> {
        loop {
            match self.treat(native, args)? {
                Reply::Needs(index) => {
                    let unknowns = unknowns_in(&mut self.heap, args[index])?;
                    let open = self.open_variables(&unknowns)?;
                    if !open.is_empty() {
                        return Ok(Reply::Waits(open));
                    }
                    args[index] = plain(self, args[index])?;
                }
                Reply::Test(claim) => {
                    return Ok(claim
                        .truth()
                        .map_or(Reply::Test(claim), |it| Reply::Value(it.into())));
                }
                reply => return Ok(reply),
            }
        }
    }

    fn treat(&mut self, native: Value, args: &mut [Value]) -> Result<Reply> {
        use Treatment::*;
        let first_unknown = args.iter().position(|&arg| is_unknown(arg));
        let is_integer = |value: Value| value.is_fixnum() || is_unknown(value);
        let answer = match (self.treatment(native), first_unknown) {
            (Compute(_) | Compare(_), Some(index))
                if Var::of(args[index]).is_some_and(|it| !it.is_open()) =>
            {
                return Ok(Reply::Needs(index));
            }
            (Compute(operation), Some(_)) => arithmetic::compute(self, operation, args)?,
            (Compare(relation), Some(_)) => arithmetic::compare(self, relation, args)?,
            (CompareWithZero(relation), Some(_)) => {
                arithmetic::compare(self, relation, &[args[0], ZERO])?
            }
            (Parity(rest), Some(_)) => arithmetic::has_parity(self, args[0], rest)?,
            (Element, Some(1)) => self.element_at(native, args[0], args[1])?,
            (Distinct, _) if args[0].list_len().is_some() && args[0].items().any(is_unknown) => {
                let items = Vec::from_iter(args[0].items());
                let may_wait = items.iter().copied().all(is_summable)
                    && !self.open_variables(&items)?.is_empty();
                return Ok(if may_wait {
                    Reply::Test(Claim::Distinct(items, true))
                } else {
                    Reply::Needs(0)
                });
            }
            (Classifies, Some(_)) => return self.call_as_usual(native, &[ZERO]),
            (Same, Some(index)) if args.iter().copied().all(is_integer) => {
                return Ok(Reply::Needs(index));
            }
            (Seeks(_), Some(0)) => return Ok(Reply::Needs(0)),
            (Seeks(by_key), _) => return self.seek(native, args, by_key),
            (Key | ChangesByKey | SetsEntry(_), _)
                if is_unknown(args[1])
                    || (is_custom(args[0]) && self.holds_unknown(args[1])?) =>
            {
                return Ok(Reply::Needs(1));
            }
            (SetsEntry(undoable), _) if self.is_own(args[0]) => {
                let undoable = self.library(undoable)?;
                return self.call_as_usual(undoable, args);
            }
            (treatment @ (SetsElement | SetsField | SetsAll), _) if self.is_own(args[0]) => {
                let only = |index: usize| index..=index;
                let indices = match treatment {
                    SetsElement => only(args[1].as_index()),
                    SetsField => only(args[2].as_index() + 1),
                    _ => 0..=usize::MAX,
                };
                self.save_elements(args[0], indices);
                return self.call_as_usual(native, args);
            }
            (Makes, _) => return self.call_to_make(native, args),
            (treatment @ (Whole | Formats | Solution | EndsForm | Encloses), _) => {
                let open = match treatment {
                    Solution => self.open_since(0),
                    EndsForm => self.open_since(args[0].assume_fixnum()),
                    Encloses => self.open_in_reach(args)?,
                    _ => Vec::new(),
                };
                if !open.is_empty() {
                    return Ok(Reply::Waits(open));
                }
                for index in
                    (0..args.len()).filter(|_| matches!(treatment, Whole | Formats | Solution))
                {
                    if self.holds_unknown(args[index])? {
                        return Ok(Reply::Needs(index));
                    }
                }
                return match treatment {
                    Formats => self.call_to_make(native, args),
                    _ => self.call_as_usual(native, args),
                };
            }
            _ => return self.call_as_usual(native, args),
        };
        Ok(match answer {
            Answer::Value(value) => Reply::Value(value),
            Answer::Test(claim) => Reply::Test(claim),
            Answer::Provided(claim) => Reply::Provided(claim),
            Answer::TooHard => Reply::Needs(self.narrowest(args)?),
        })
    }

    pub fn holds_unknown(&mut self, data: Value) -> Result<bool> {
        Ok(!unknowns_in(&mut self.heap, data)?.is_empty())
    }

    /// The index of the unknown among `args` whose bounds are closest.
    fn narrowest(&mut self, args: &[Value]) -> Result<usize> {
        let mut best = (i64::MAX, 0);
        for (index, &arg) in args.iter().enumerate().filter(|(_, arg)| is_unknown(**arg)) {
            let (least, most) = Sum::of(self, arg)?.bounds();
            best = best.min((most - least, index));
        }
        Ok(best.1)
    }

    #[inline]
    pub(super) fn call_directly(&mut self, native: Value, args: &[Value]) -> Result<Value> {
        (self.native(native).expect("only natives are treated").call)(self, args)
    }

    fn call_as_usual(&mut self, native: Value, args: &[Value]) -> Result<Reply> {
        let fault = match self.call_directly(native, args) {
            Ok(value) => return Ok(Reply::Value(value)),
            Err(fault) => fault,
        };
        let Some(culprit) = objection(&fault) else { return Err(fault) };
        if let Some(index) = args.iter().position(|&arg| arg == culprit) {
            return Ok(Reply::Needs(index));
        }
        for (index, &arg) in args.iter().enumerate() {
            if unknowns_in(&mut self.heap, arg)?.contains(&culprit) {
                return Ok(Reply::Needs(index));
            }
        }
        Err(fault)
    }

    fn call_to_make(&mut self, native: Value, args: &[Value]) -> Result<Reply> {
        let reply = self.call_as_usual(native, args)?;
        if let Reply::Value(object) = reply
            && object.is_pointer()
        {
            self.note_made(object);
        }
        Ok(reply)
    }

    fn element_at(&mut self, native: Value, sequence: Value, index: Value) -> Result<Answer> {
        let items = match sequence.as_vector() {
            // This shows that it is the right kind of sequence, and not empty.
            _ if self.call_directly(native, &[sequence, ZERO]).is_err() => {
                return Ok(Answer::TooHard);
            }
            Some(vector) => vector.as_slice().to_vec(),
            None if sequence.list_len().is_some() => sequence.items().collect(),
            None => return Ok(Answer::TooHard),
        };
        arithmetic::element(self, &items, index)
    }

    /// The list is not copied, since the answer is a part of it.
    fn seek(&mut self, native: Value, args: &[Value], by_key: bool) -> Result<Reply> {
        let found = match self.call_directly(native, args) {
            Err(fault) if objection(&fault).is_some() && args[1].is_pair() => {
                return Ok(Reply::Seek(by_key));
            }
            found => found?,
        };
        let key = |item: Value| item.as_pair().filter(|_| by_key).map_or(item, |entry| entry.car());
        let passed_one = args[0].is_fixnum()
            && args[1].items().map(key).take_while(|&it| it != args[0]).any(is_unknown);
        Ok(if passed_one { Reply::Seek(by_key) } else { Reply::Value(found) })
    }
}

/// How a builtin that takes any value objects to `unknown`.
#[cold]
pub fn undecided(unknown: Value) -> Fault {
    Fault::wrong_type("a number that has been decided", unknown)
}

/// The unknown that a builtin has objected to.
pub fn objection(fault: &Fault) -> Option<Value> {
    fault.irritants.iter().copied().find(|&it| is_unknown(it))
}

/// Whether Scheme finds the keys of `table`, so that no hash here looks inside them.
fn is_custom(table: Value) -> bool {
    Table::of(table).is_some_and(|it| !it.test().is_true())
}
