//! Symbols.

use super::sequences::chain;
use super::strings::encode;
use crate::fault::Fault;
use crate::heap::{Str, Symbol, Value};
use crate::vm::builtins;

builtins! {
    library = "(scheme base)";

    /// Says whether `value` is a symbol.
    "symbol?" => fn is_symbol(_, value: Value) { Ok(value.is_symbol().into()) }

    /// Says whether the symbols are all the same.
    "symbol=?" => fn symbols_equal(vm, symbol: Symbol, others: &[Value]) {
        chain(vm, symbol, others, |_, a, b| Ok(a == b))
    }

    /// Returns the spelling of `symbol`, as a new string.
    "symbol->string", pure => fn symbol_to_string(vm, symbol: Symbol) { Ok(vm.heap.string(symbol.name())?) }

    /// Returns the symbol that is spelt `string`.
    "string->symbol", pure => fn string_to_symbol(vm, string: Str) {
        let name = encode(vm, string.chars())?;
        Ok(vm.heap.intern(&name))
    }

    library = "(ambit base)";

    /// Returns a new symbol that is `eq?` to no other. Its spelling starts with `prefix`, a string
    /// or a symbol.
    "gensym" => fn gensym(vm, prefix: Option<Value>) {
        let prefix = match prefix {
            None => "g".to_string(),
            Some(prefix) => match (prefix.as_string(), vm.heap.as_symbol(prefix)) {
                (Some(string), _) => encode(vm, string.chars())?,
                (_, Some(symbol)) => symbol.name().to_string(),
                _ => return Err(Fault::wrong_type("a string or a symbol", prefix)),
            },
        };
        vm.world.gensyms += 1;
        Ok(vm.heap.uninterned(&format!("{prefix}{}", vm.world.gensyms)))
    }
}
