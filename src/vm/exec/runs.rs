//! The runs of steps that have a handler of their own.
//!
//! These are the ones that save the most dispatches in a mix of programs. Any run of up to five
//! steps can be added, and each costs a few hundred bytes. One goes on through a `Jump`, a `Loop`
//! or a procedure's call of itself, and past a test that does not jump.

pub use super::step::*;
use crate::compile::with_instructions;

macro_rules! runs {
    ([$($plain:ident)*] { $($wide:ident = $narrow:ident),*; $($($part:ident)+;)* }) => {
        $(pub type $wide = Wide<$narrow>;)*

        /// Calls `$next` on the steps of each run. Single steps come first, in the order of opcodes.
        macro_rules! each_run {
            ($next:ident) => { $next! { $($plain;)* $($wide;)* $($($part)+;)* } };
        }
        pub(super) use each_run;
    };
}

with_instructions!(runs {
    WideAdd = Add, WideAddK = AddK, WideSub = Sub, WideMul = Mul, WideMulK = MulK,
    WideIfLess = IfLess, WideIfLessK = IfLessK, WideIfGreaterK = IfGreaterK,
    WideIfAtMost = IfAtMost, WideIfAtMostK = IfAtMostK, WideIfAtLeastK = IfAtLeastK,
    WideIfEquals = IfEquals, WideUnlessEquals = UnlessEquals, WideIfEqualsK = IfEqualsK,
    WideUnlessEqualsK = UnlessEqualsK;

    Abs IfEquals; Abs IfEquals Cdr;
    Add Add; Add Free; Add Free FreeOf; Add IfAtMost; Add IfEquals; Add Load; Add Loop; Add Move;
    Add Move Loop IfAtMost; Add Move Loop IfEquals; Add Move Loop IfEqualsK;
    Add Move Loop IfEqualsK AddK; Add Move Loop IfLess; Add Move Loop IfLessK; Add Mul;
    Add Mul IfEquals; Add Return; Add VectorRef;
    AddK Add; AddK Add Move Loop; AddK Add Return; AddK AddK; AddK CallSelf;
    AddK CallSelf IfEqualsK; AddK CallSelf IfLessK; AddK Car; AddK Cdr; AddK Closure; AddK Cons;
    AddK Const; AddK Const Loop; AddK Free; AddK IfAtMost; AddK IfSameK; AddK Loop;
    AddK Loop IfAtMost; AddK Loop IfEquals; AddK Loop IfEqualsK; AddK Loop IfLess;
    AddK Loop IfLessK; AddK Move; AddK Move Loop; AddK Move Move; AddK MulK; AddK Return;
    AddK SetCdr ReturnK; AddK Sub; AddK VectorRef;
    Assq Cdr; Assq IfSameK;
    Caar Add Cdar; Caar Cdar;
    CallSelf Car; CallSelf IfAtMost; CallSelf IfEqualsK; CallSelf IfLessK; CallSelf IfSameK;
    CallSelf Load; CallSelf Move; CallSelf WideIfLessK;
    Car Add; Car AddK; Car Call; Car CallKnown; Car CallOwn UnlessPair; Car CallSelf; Car Car;
    Car Car IfAtMost; Car Cdr; Car Cons; Car Const; Car Free; Car IfAtMost; Car IfEquals;
    Car IfEqualsK; Car IfPair; Car IfSame; Car IfSameK; Car Load; Car Loop; Car Move;
    Car Move CallSelf; Car Move Cdr CallSelf; Car Return; Car Sub; Car Sub Move CallSelf;
    Car TestTag Car; Car UnlessEquals; Car UnlessPair; Car UnlessSame; Car UnlessSameK;
    Cdr AddK; Cdr Call; Cdr CallClosure; Cdr CallKnown; Cdr CallOwn; Cdr CallSelf; Cdr Car;
    Cdr Car IfSameK UnlessSameK; Cdr Cdr; Cdr Cdr Loop IfSameK; Cdr Cdr Loop IfSameK IfSameK;
    Cdr Const; Cdr Free; Cdr IfSameK; Cdr IfSameK UnlessPair Car Call; Cdr Load; Cdr Loop;
    Cdr Loop IfEqualsK; Cdr Loop IfSameK; Cdr Loop IfSameK Car; Cdr Loop UnlessPair;
    Cdr Loop UnlessPair Car Call; Cdr Move; Cdr Move CallSelf IfSameK; Cdr Return;
    Cdr TailCallKnown; Cdr UnlessSameK;
    Closure CallKnown; Closure Cdr; Closure Cdr CallKnown; Closure Free; Closure Move;
    Closure TailCallKnown;
    Cons Car; Cons Cdr; Cons Cdr Move Loop; Cons Cons; Cons Cons Return; Cons Const; Cons Free;
    Cons IfSameK; Cons Loop; Cons Move; Cons Return;
    ConsK Cons; ConsK Cons Return; ConsK Return;
    Const AddK; Const CallKnown; Const CallNative; Const CallSelf; Const Car; Const Cdr; Const Cons;
    Const Cons Return; Const ConsK; Const ConsK Return; Const Const; Const Const Const;
    Const Const Length; Const Free; Const Free SetBox; Const IfAtMost; Const IfEquals;
    Const IfEqualsK; Const IfSameK; Const Jump; Const Length; Const ListLength IfAtMost; Const Loop;
    Const Make; Const Move; Const Move CallKnown; Const NewBox; Const Return;
    Const StringRef UnlessCharsK; Const TailCall; Const UnlessPair;
    Field Const; Field Unbox; Field Unbox Car UnlessSameK; Field Unbox IfSame;
    Free Add; Free AddK; Free AddK Free; Free AddK TailCallKnown; Free Assq; Free Call;
    Free CallClosure; Free CallKnown; Free CallNative; Free CallSelf; Free Car; Free Cdr;
    Free Cdr Cdr; Free Closure; Free Closure Move TailCallKnown; Free Const; Free Const TailCall;
    Free Free; Free Free FreeOf; Free FreeOf; Free IfSameK; Free Load; Free Loop; Free Move;
    Free Move Call; Free Move CallGlobal; Free Mul; Free Mul Return; Free MulK Mul; Free Return;
    Free SetBox; Free SetBox Const Free SetBox; Free SetGlobal; Free TailCall; Free TailCallClosure;
    Free TailCallKnown; Free TestAlike; Free VectorRef; Free VectorRef Free; Free VectorRef IfSameK;
    Free VectorSetK ReturnK;
    FreeOf FreeOf; FreeOf FreeOf FreeOf; FreeOf IfLessK;
    IfAtMost AddK; IfAtMost Free; IfAtMost ListRef; IfAtMost Move; IfAtMost Move Call;
    IfAtMost RecordRef;
    IfEquals AddK; IfEquals Car; IfEquals Car Sub; IfEquals Cdr; IfEquals Const; IfEquals Move;
    IfEquals StringRef;
    IfEqualsK AddK; IfEqualsK Car; IfEqualsK Car Cdr AddK CallSelf; IfEqualsK Free;
    IfEqualsK IfLessK; IfEqualsK IfLessK IfSameK; IfEqualsK Load; IfEqualsK Move; IfEqualsK SetCar;
    IfEqualsK UnlessEqualsK;
    IfLess Load; IfLess VectorRef;
    IfLessK AddK; IfLessK IfAtMost; IfLessK IfSameK;
    IfPair UnlessSameK; IfPair UnlessSameK ReturnK;
    IfSameK Add; IfSameK AddK; IfSameK Caar; IfSameK CallKnown; IfSameK Car; IfSameK Car Add;
    IfSameK Car Call; IfSameK Car Car Call; IfSameK Car IfEquals; IfSameK Car IfSame; IfSameK Cdr;
    IfSameK Cdr Car Cons Move; IfSameK Cdr TailCallKnown; IfSameK Const; IfSameK Free;
    IfSameK Free Car; IfSameK IfSameK; IfSameK IfSameK Car; IfSameK IfSameK IfSameK IfSameK;
    IfSameK Load; IfSameK Loop; IfSameK Move; IfSameK Move CallNative; IfSameK Return;
    IfSameK ReturnK; IfSameK TailCallKnown; IfSameK UnlessCharsK; IfSameK UnlessPair;
    IfSameK UnlessSame; IfSameK UnlessSameK;
    Jump Cdr; Jump StringSet; Jump UnlessSameK;
    Length IfEquals; Length Remainder Move;
    ListLength IfAtMost; ListLength Move; ListLength QuotientK;
    ListRef Return; ListRef TestAlike;
    Load AddK; Load CallKnown; Load Car; Load Cdr; Load Cons; Load Const; Load Free; Load IfSameK;
    Load Load; Load Load VectorRef; Load Memq; Load Move; Load TailCallKnown; Load TestRecord;
    Load VectorRef;
    Loop AddK; Loop Call; Loop Car; Loop Cdr; Loop Const; Loop Free; Loop IfAtMost; Loop IfEquals;
    Loop IfEqualsK; Loop IfLess; Loop IfSameK; Loop Length; Loop Move; Loop UnlessPair;
    Make Return;
    Move Add; Move AddK; Move Call; Move CallGlobal; Move CallKnown; Move CallNative; Move CallSelf;
    Move CallSelf IfSameK; Move CallSelf IfSameK IfSameK Car; Move Car; Move Cdr; Move Cdr CallSelf;
    Move Cons; Move Const; Move Const CallKnown; Move Const TailCall; Move Free; Move Free TailCall;
    Move IfAtMost; Move IfEquals; Move IfEqualsK; Move IfSameK; Move Load; Move Loop;
    Move Loop IfAtMost; Move Loop IfEquals AddK; Move Loop IfEqualsK; Move Move;
    Move Move CallKnown; Move Move CallNative; Move Move CallOwn; Move Move CallSelf; Move Move Cdr;
    Move Move Loop; Move Move Loop IfAtMost; Move Move Move; Move Move Move CallKnown;
    Move Move Move CallNative; Move Move TailCall; Move Return; Move StringSet; Move Sub;
    Move TailCall; Move TailCallClosure; Move TailCallKnown; Move UnlessPair;
    Move UnlessPair Car Call; Move UnlessSameK; Move VectorRef;
    Mul Add; Mul AddK; Mul IfEquals; Mul IfLess; Mul Mul;
    MulK AddK; MulK StringRef CharCode;
    RecordRef IfAtMost; RecordRef ListRef; RecordRef Move; RecordRef Move CallSelf;
    RecordRef RecordRef; RecordRef RecordRef WideSub;
    RecordSet Return;
    Remainder UnlessEqualsK;
    SetBox Const; SetBox Free; SetBox Move; SetBox Return; SetBox ReturnK; SetBox UnboxFree;
    SetCar AddK;
    SetCdr Move SetCdr;
    StringRef Jump; StringRef Jump StringSet; StringRef Move; StringRef Move CallNative;
    StringRef UnlessCharsK;
    Sub Abs; Sub AddK IfAtMost; Sub Move; Sub Mul AddK;
    TestAlike Return;
    TestEven QuotientK;
    TestNumber TestTag;
    TestRecord RecordRef;
    TestTag IfSameK; TestTag IfSameK UnlessPair Car Call;
    Unbox AddK SetBox; Unbox Car; Unbox Cdr; Unbox IfAtMost Unbox;
    UnboxFree Add Free; UnboxFree AddK; UnboxFree AddK Free SetBox; UnboxFree Free;
    UnboxFree Return; UnboxFree TailCall; UnboxFree UnlessSameK;
    UnlessPair Car; UnlessPair Car Call; UnlessPair Cdr; UnlessPair Cdr TailCallKnown;
    UnlessPair Free;
    UnlessSame Cdr; UnlessSame Field Const Cons;
    UnlessSameK AddK; UnlessSameK Call; UnlessSameK Car; UnlessSameK Cdr;
    UnlessSameK Cdr Loop IfSameK; UnlessSameK Const; UnlessSameK Free; UnlessSameK Move;
    UnlessSameK ReturnK; UnlessSameK UnlessSameK;
    VectorRef AddK; VectorRef Call; VectorRef CallKnown; VectorRef Free; VectorRef IfAtMost;
    VectorRef IfEqualsK; VectorRef IfSameK; VectorRef Move; VectorRef Return;
    VectorRef UnlessEqualsK; VectorRef UnlessSameK; VectorRef VectorRef;
    VectorRefK IfAtMost; VectorRefK Make Return; VectorRefK Move; VectorRefK Move TailCallClosure;
    VectorRefK VectorRefK; VectorRefK VectorRefK VectorRefK;
    VectorSet AddK; VectorSet AddK Loop; VectorSet Free;
    VectorSetK IfEqualsK; VectorSetK ReturnK;
    WideAdd Return; WideAdd WideIfGreaterK; WideAdd WideMulK;
    WideAddK CallSelf WideIfLessK; WideAddK WideAdd Move Loop;
    WideMul WideAdd; WideMul WideMul;
    WideMulK WideAddK;
    WideSub RecordSet;
});
