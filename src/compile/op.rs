//! The instructions, each listed once. The types of their fields say what they read and write.
//!
//! An instruction has room for a word, so constants and addresses are operands. A name that ends
//! in `K` takes a constant in place of its last register.

use super::{Proto, Ref, Site};
use crate::expand::Global;
use crate::heap::{Kind, Slot, Tag, Value};

/// A register that is written, after every `Src` has been read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dst(pub u16);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Src(pub u16);

/// Register 0, the running closure, which is read.
#[derive(Clone, Copy, Debug)]
pub struct Own;

/// Where to jump: a label until assembly, then a distance in bytes from this instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct To(pub i32);

/// The callee's frame starts at register `base`, and holds `count` arguments.
#[derive(Clone, Copy, Debug)]
pub struct Args {
    pub base: u16,
    pub count: u16,
}

/// What a new object is filled with: registers, or for `!index` a free variable.
pub struct Parts {
    pub sources: Box<[i32]>,
    /// The code, if the object is a closure.
    pub proto: Ref<Proto>,
}

/// The rarer procedures that the VM carries out itself.
#[derive(Clone, Copy, Debug)]
#[repr(u16)]
pub enum Control {
    ChooseAfterExhaustion,
    Detach,
    EndDetour,
    GoOn,
    OpenCollector,
    Prompt,
    RaiseError,
    Received,
    /// A stop of stepped code. A `ReturnPoint` follows it.
    Stop,
    /// The same, for threads alone.
    Switch,
    Resume,
    Suspend,
    Uncaught,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u16)]
pub enum Verdict {
    Passed,
    Failed,
    /// What the test goes on to will take the place of its frame.
    FailedInTail,
}

pub enum Role<'a> {
    Writes(u16),
    Reads(u16),
    Constant(Value),
    Jumps(&'a mut To),
    /// To be filled with the instruction's own site.
    Site(&'a mut Ref<Site>),
}

trait Field {
    fn roles(&mut self, _each: &mut impl FnMut(Role)) {}
}

macro_rules! fields {
    ($($type:ty $(, |$it:pat_param, $each:ident| $roles:expr)?;)*) => {$(
        impl Field for $type {$(
            fn roles(&mut self, $each: &mut impl FnMut(Role)) {
                let $it = self;
                $roles
            }
        )?}
    )*};
}

fields! {
    Dst, |it, each| each(Role::Writes(it.0));
    Src, |it, each| each(Role::Reads(it.0));
    Own, |_, each| each(Role::Reads(0));
    Value, |it, each| each(Role::Constant(*it));
    To, |it, each| each(Role::Jumps(it));
    Args, |it, each| (1..=it.count).for_each(|index| each(Role::Reads(it.base + index)));
    Ref<Parts>, |it, each| it.sources.iter().for_each(|&source| each(Role::Reads(source.max(0) as u16)));
    Ref<Site>, |it, each| each(Role::Site(it));
    Ref<Op>; Ref<Proto>; Ref<Slot>; Ref<Global>; [u64; 2]; Kind; Tag; Control; Verdict; bool; u16; usize;
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident $fields:tt)* --- $($slow:tt)*) => {
        /// Calls `$next` on the names of the instructions that have a handler, and then on `$rest`.
        macro_rules! with_instructions {
            ($next:ident $rest:tt) => { $next! { [$($name)*] $rest } };
        }
        pub(crate) use with_instructions;

        instructions! { $($(#[$doc])* $name $fields)* $($slow)* }
    };
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* })*) => {
        #[derive(Clone, Copy, Debug)]
        #[repr(u8)]
        #[allow(dead_code)]
        pub enum Op {
            $($(#[$doc])* $name { $($field: $type),* },)*
        }

        impl Op {
            pub fn roles(&mut self, mut each: impl FnMut(Role)) {
                match self {
                    $(Op::$name { $($field),* } => { $($field.roles(&mut each);)* })*
                }
            }
        }
    };
}

instructions! {
    Move { dst: Dst, src: Src }
    Const { dst: Dst, k: Value }
    /// Reads a global or a constant in the heap. Like `Unbox`, it fails on `Value::ABSENT`.
    Load { dst: Dst, slot: Ref<Slot> }
    SetGlobal { src: Src, undoable: bool, slot: Ref<Slot> }
    Free { dst: Dst, index: u16, own: Own }
    /// Reads a free variable of a closure whose body is inlined.
    FreeOf { dst: Dst, closure: Src, index: u16 }
    SetFree { closure: Src, index: u16, src: Src }
    NewBox { dst: Dst, src: Src }
    Unbox { dst: Dst, cell: Src }
    UnboxFree { dst: Dst, index: u16, own: Own }
    SetBox { cell: Src, src: Src, undoable: bool }
    Closure { dst: Dst, parts: Ref<Parts> }
    Make { dst: Dst, kind: Kind, parts: Ref<Parts> }

    Jump { to: To }
    /// A jump backwards, which is a safe point.
    Loop { to: To, site: Ref<Site> }
    Return { src: Src }
    ReturnK { k: Value }
    Call { args: Args, callee: Src }
    CallGlobal { args: Args, slot: Ref<Slot> }
    /// Calls a procedure that needs no closure, and accepts these arguments.
    CallKnown { args: Args, proto: Ref<Proto> }
    CallClosure { args: Args, callee: Src, proto: Ref<Proto> }
    /// Calls the running code, which needs no closure.
    CallSelf { args: Args, entry: Ref<Op> }
    /// Calls the running closure.
    CallOwn { args: Args, own: Own, entry: Ref<Op> }
    /// Calls a builtin that accepts these arguments.
    CallNative { args: Args, native: usize }
    TailCall { args: Args, callee: Src }
    TailCallGlobal { args: Args, slot: Ref<Slot> }
    TailCallKnown { args: Args, proto: Ref<Proto> }
    TailCallClosure { args: Args, callee: Src, proto: Ref<Proto> }

    Add { dst: Dst, a: Src, b: Src }
    AddK { dst: Dst, a: Src, b: Value }
    Sub { dst: Dst, a: Src, b: Src }
    Mul { dst: Dst, a: Src, b: Src }
    MulK { dst: Dst, a: Src, b: Value }
    Div { dst: Dst, a: Src, b: Src }
    Quotient { dst: Dst, a: Src, b: Src }
    QuotientK { dst: Dst, a: Src, b: Value }
    Remainder { dst: Dst, a: Src, b: Src }
    RemainderK { dst: Dst, a: Src, b: Value }
    Modulo { dst: Dst, a: Src, b: Src }
    ModuloK { dst: Dst, a: Src, b: Value }
    Abs { dst: Dst, a: Src }
    Sqrt { dst: Dst, a: Src }

    Cons { dst: Dst, a: Src, b: Src }
    ConsK { dst: Dst, a: Src, b: Value }
    Car { dst: Dst, a: Src }
    Cdr { dst: Dst, a: Src }
    Caar { dst: Dst, a: Src }
    Cadr { dst: Dst, a: Src }
    Cdar { dst: Dst, a: Src }
    Cddr { dst: Dst, a: Src }
    ListLength { dst: Dst, a: Src }
    ListRef { dst: Dst, a: Src, b: Src }
    Memq { dst: Dst, a: Src, b: Src }
    Assq { dst: Dst, a: Src, b: Src }
    SetCar { a: Src, b: Src }
    SetCdr { a: Src, b: Src }
    /// The length of a vector, string or bytevector, as `kind` says.
    Length { dst: Dst, a: Src, kind: Kind }
    VectorRef { dst: Dst, a: Src, b: Src }
    VectorRefK { dst: Dst, a: Src, b: Value }
    VectorSet { a: Src, b: Src, c: Src }
    VectorSetK { a: Src, b: Src, c: Value }
    StringRef { dst: Dst, a: Src, b: Src }
    StringSet { a: Src, b: Src, c: Src }
    ByteRef { dst: Dst, a: Src, b: Src }
    ByteSet { a: Src, b: Src, c: Src }
    CharCode { dst: Dst, a: Src }
    /// Reads a field of a record whose type is in `slot`.
    RecordRef { dst: Dst, a: Src, index: u16, slot: Ref<Slot> }
    RecordSet { a: Src, index: u16, b: Src, slot: Ref<Slot> }
    /// Reads a field of an object that the library made.
    Field { dst: Dst, a: Src, index: u16 }

    /// These serve for the opposite tests too, so a NaN takes the slow path.
    IfLess { a: Src, b: Src, to: To }
    IfLessK { a: Src, to: To, b: Value }
    IfGreaterK { a: Src, to: To, b: Value }
    IfAtMost { a: Src, b: Src, to: To }
    IfAtMostK { a: Src, to: To, b: Value }
    IfAtLeastK { a: Src, to: To, b: Value }
    IfEquals { a: Src, b: Src, to: To }
    UnlessEquals { a: Src, b: Src, to: To }
    IfEqualsK { a: Src, to: To, b: Value }
    UnlessEqualsK { a: Src, to: To, b: Value }
    IfSame { a: Src, b: Src, to: To }
    UnlessSame { a: Src, b: Src, to: To }
    IfSameK { a: Src, to: To, b: Value }
    UnlessSameK { a: Src, to: To, b: Value }
    IfPair { a: Src, to: To }
    UnlessPair { a: Src, to: To }
    /// The rarer tests jump if their answer is `when`. This one is `eqv?` and `equal?`, which
    /// differ only on two objects.
    TestAlike { a: Src, b: Src, when: bool, to: To }
    /// Jumps if `orders` has the bit for how two characters compare: see `Op::BEFORE`.
    TestChars { a: Src, b: Src, orders: u16, to: To }
    IfCharsK { a: Src, to: To, b: Value }
    UnlessCharsK { a: Src, to: To, b: Value }
    TestEven { a: Src, when: bool, to: To }
    TestTag { a: Src, tag: Tag, when: bool, to: To }
    TestNumber { a: Src, when: bool, to: To }
    TestKind { a: Src, kind: Kind, when: bool, to: To }
    TestRecord { a: Src, b: Src, when: bool, to: To }

    /// Backtracks.
    Fail {}
    /// Each of these is the whole body of a library procedure, and reads that one's arguments.
    Apply {}
    ApplyValues {}
    Capture {}
    Throw {}
    Choose {}
    ChooseBetween {}
    ChooseElement {}
    Retry {}

    /// Where the stack's bottom frame returns to.
    Underflow {}
    Halt {}

    /// Replaces what followed a `ReturnPoint` in outdated code. This and all that follow it share a
    /// handler, which takes the slow path.
    Reenter {}
    ---
    /// It may outdate the running code, so a `ReturnPoint` follows it.
    Define { src: Src, global: Ref<Global> }
    /// Follows each call that is not a tail call, and is never run: see `heap::ReturnPoint`.
    ReturnPoint { dst: Dst, size: u16, site: Ref<Site> }
    Control { which: Control }
    /// The probes of a watched test: see `trial`. This one jumps past a test that is turned off.
    Switch { to: To }
    Operands { parts: Ref<Parts> }
    Verdict { verdict: Verdict }
    /// The entry of a procedure that has no current code.
    Compile { proto: Ref<Proto> }
    /// Ends the code, so that any instruction can find its site.
    End { code: Ref<super::Code> }
    /// Never made. It gives each instruction the room for its `Handler`.
    Room { words: [u64; 2] }
}

impl Field for Ref<super::Code> {}

impl Op {
    pub const BEFORE: u16 = 0b001;
    pub const SAME: u16 = 0b010;
    pub const AFTER: u16 = 0b100;

    /// Whether the next instruction can run after this one. `Fail` says yes, since the code that
    /// replaces this if the user redefines `fail` must find its registers alive.
    pub fn falls_through(&self) -> bool {
        !matches!(
            self,
            Op::Jump { .. }
                | Op::Loop { .. }
                | Op::Return { .. }
                | Op::ReturnK { .. }
                | Op::End { .. }
                | Op::TailCall { .. }
                | Op::TailCallGlobal { .. }
                | Op::TailCallKnown { .. }
                | Op::TailCallClosure { .. }
        )
    }

    pub fn target(mut self) -> Option<To> {
        let mut target = None;
        self.roles(|role| {
            if let Role::Jumps(to) = role {
                target = Some(*to)
            }
        });
        target
    }

    pub fn destination(mut self) -> Option<Dst> {
        let mut dst = None;
        self.roles(|role| {
            if let Role::Writes(register) = role {
                dst = Some(Dst(register))
            }
        });
        dst
    }

    /// The instruction that `(%instruction name)` stands for.
    pub(super) fn named(name: &str) -> Op {
        let control = |which| Op::Control { which };
        match name {
            "apply" => Op::Apply {},
            "apply-values" => Op::ApplyValues {},
            "capture" => Op::Capture {},
            "throw" => Op::Throw {},
            "choose" => Op::Choose {},
            "choose-between" => Op::ChooseBetween {},
            "choose-element" => Op::ChooseElement {},
            "choose-after-exhaustion" => control(Control::ChooseAfterExhaustion),
            "detach" => control(Control::Detach),
            "go-on" => control(Control::GoOn),
            "open-collector" => control(Control::OpenCollector),
            "prompt" => control(Control::Prompt),
            "resume" => control(Control::Resume),
            "suspend" => control(Control::Suspend),
            "raise-error" => control(Control::RaiseError),
            "received" => control(Control::Received),
            "retry" => Op::Retry {},
            "uncaught" => control(Control::Uncaught),
            _ => unreachable!("the library names no instruction `{name}`"),
        }
    }
}
