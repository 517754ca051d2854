//! The special forms, each declared once with its usage and doc.

pub mod binding;
pub mod body;
pub mod conditional;
pub mod definition;
pub mod matching;
pub mod quasiquote;
pub mod record;
pub mod search;

use crate::expand::macros::procedural;
use crate::expand::scope::Scope;
use crate::expand::top::{features, import, library, racket};
use crate::expand::{
    Assignment, Expander, Expr, ExprKind, Syntax, malformed, operands, syntax_error,
};
use crate::fault::Result;

type Handler<T> = fn(&mut Expander, &Syntax, &Scope) -> Result<T>;

pub struct Form {
    pub name: &'static str,
    pub library: &'static str,
    pub usage: &'static str,
    pub doc: &'static str,
    pub action: Action,
}

pub enum Action {
    Expression(Handler<Expr>),
    /// A macro written in Rust.
    Rewrite(Handler<Syntax>),
    /// Stands for some forms, which may be definitions.
    Splice(Handler<Vec<Syntax>>),
    /// Defines a variable.
    Define,
    /// Takes effect during expansion, and leaves nothing to run.
    Declare(Handler<()>),
    /// Means something only as a part of another form.
    Auxiliary,
}

macro_rules! forms {
    ($(library = $library:literal; $($(#[doc = $doc:literal])+ $name:literal, $usage:literal => $action:expr;)*)*) => {
        pub static FORMS: &[Form] = &[$($(
            Form { name: $name, library: $library, usage: $usage, doc: concat!($($doc),+), action: $action },
        )*)*];
    };
}

use Action::{Auxiliary, Declare, Define, Expression, Rewrite, Splice};

forms! {
    library = "(scheme base)";

    /// Gives `datum` itself, unevaluated. Also written `'datum`.
    "quote", "(quote datum)" => Expression(quote);
    /// Gives `template`, with each `,x` replaced by its value and each `,@x` by its elements.
    "quasiquote", "(quasiquote template)" => Expression(quasiquote::quasiquote);
    /// A comma goes inside a quasiquote, as in `` `(1 ,x) ``. Items of a list need no commas.
    "unquote", "(unquote expression)" => Auxiliary;
    /// `,@` goes inside a quasiquoted list, as in `` `(1 ,@xs) ``.
    "unquote-splicing", "(unquote-splicing expression)" => Auxiliary;
    /// Makes a procedure. A name after a dot, or in place of the list, takes the other arguments.
    "lambda", "(lambda (parameter ...) body ...)" => Expression(binding::lambda);
    /// Defines a variable or a procedure.
    "define", "(define name value) or (define (name parameter ...) body ...)" => Define;
    /// Defines a variable for each value of `expression`.
    "define-values", "(define-values (name ...) expression)" => Rewrite(definition::define_values);
    /// Defines a record type, with its constructor, predicate, accessors and modifiers.
    "define-record-type", "(define-record-type name (constructor field ...) predicate (field accessor [modifier]) ...)" => Rewrite(record::define_record_type);
    /// Assigns a variable. Backtracking undoes it.
    "set!", "(set! name value)" => Expression(|it, form, scope| binding::set(it, form, scope, Assignment::Undoable));
    /// Runs the forms in order, and gives the value of the last.
    "begin", "(begin form ...)" => Splice(|_, form, _| Ok(operands(form)?.to_vec()));
    /// Evaluates `then` unless `test` is `#f`, and otherwise `else`.
    "if", "(if test then [else])" => Expression(conditional::if_);
    /// Runs the first clause whose test is true. `(test => f)` passes the test's value to `f`.
    "cond", "(cond (test expression ...) ... [(else expression ...)])" => Expression(conditional::cond);
    /// Runs the first clause that lists a datum `eqv?` to `key`.
    "case", "(case key ((datum ...) expression ...) ... [(else expression ...)])" => Expression(conditional::case);
    /// `else` starts the last clause of a `cond`, `case` or `guard`.
    "else", "(else expression ...)" => Auxiliary;
    /// `=>` follows the test of a `cond`, `case` or `guard` clause.
    "=>", "(test => procedure)" => Auxiliary;
    /// Gives `#f` as soon as a test does, and otherwise the last value.
    "and", "(and test ...)" => Expression(conditional::and);
    /// Gives the first value that is not `#f`.
    "or", "(or test ...)" => Expression(conditional::or);
    /// Runs the expressions if `test` is true.
    "when", "(when test expression ...)" => Expression(|it, form, scope| conditional::when(it, form, scope, true));
    /// Runs the expressions if `test` is `#f`.
    "unless", "(unless test expression ...)" => Expression(|it, form, scope| conditional::when(it, form, scope, false));
    /// Binds names for `body`. With `loop`, the body can call that to run again with new values.
    "let", "(let [loop] ((name value) ...) body ...)" => Expression(binding::let_);
    /// Binds names one after another, so that each value can use the names before it.
    "let*", "(let* ((name value) ...) body ...)" => Expression(binding::let_star);
    /// Binds names to procedures that can call each other.
    "letrec", "(letrec ((name value) ...) body ...)" => Expression(|it, form, scope| binding::letrec(it, form, scope, false));
    /// As `letrec`, and each value can use the names before it.
    "letrec*", "(letrec* ((name value) ...) body ...)" => Expression(|it, form, scope| binding::letrec(it, form, scope, true));
    /// Binds names to the several values of each expression.
    "let-values", "(let-values (((name ...) expression) ...) body ...)" => Expression(|it, form, scope| binding::let_values(it, form, scope, false));
    /// As `let-values`, and each expression can use the names before it.
    "let*-values", "(let*-values (((name ...) expression) ...) body ...)" => Expression(|it, form, scope| binding::let_values(it, form, scope, true));
    /// Loops, stepping each variable, until `test` is true.
    "do", "(do ((name init [step]) ...) (test result ...) command ...)" => Expression(binding::do_);
    /// Defines a hygienic macro.
    "define-syntax", "(define-syntax name (syntax-rules (literal ...) (pattern template) ...))" => Declare(definition::define_syntax);
    /// Binds macros for `body`.
    "let-syntax", "(let-syntax ((name (syntax-rules ...)) ...) body ...)" => Expression(|it, form, scope| definition::let_syntax(it, form, scope, false));
    /// Binds macros that can use each other.
    "letrec-syntax", "(letrec-syntax ((name (syntax-rules ...)) ...) body ...)" => Expression(|it, form, scope| definition::let_syntax(it, form, scope, true));
    /// `syntax-rules` gives the patterns and templates of a `define-syntax`.
    "syntax-rules", "(syntax-rules [ellipsis] (literal ...) (pattern template) ...)" => Auxiliary;
    /// `...` repeats the pattern or template before it, in `syntax-rules`.
    "...", "pattern ..." => Auxiliary;
    /// `_` matches anything, in a pattern.
    "_", "_" => Auxiliary;
    /// Stops expansion with an error. It is for a macro's template.
    "syntax-error", "(syntax-error message form ...)" => Rewrite(raise_syntax_error);
    /// Stands for the forms of the first clause whose requirement is met.
    "cond-expand", "(cond-expand (requirement form ...) ... [(else form ...)])" => Splice(features::cond_expand);
    /// Stands for the forms in the files, which are found beside the file that includes them.
    "include", "(include file ...)" => Splice(|it, form, _| it.include(form, false));
    /// As `include`, with names folded to lower case.
    "include-ci", "(include-ci file ...)" => Splice(|it, form, _| it.include(form, true));

    library = "(scheme case-lambda)";

    /// Makes a procedure that runs the first clause to accept its arguments.
    "case-lambda", "(case-lambda ((parameter ...) body ...) ...)" => Expression(binding::case_lambda);

    library = "(ambit base)";

    /// Imports libraries, through any of `only`, `except`, `prefix` and `rename`.
    "import", "(import (library name) ...)" => Declare(import::import);
    /// Defines a library.
    "define-library", "(define-library (library name) (export name ...) (import (library name) ...) (begin form ...))" => Declare(library::define_library);
    /// Defines an unhygienic macro: a procedure from the operands, as data, to code.
    "define-macro", "(define-macro (name parameter ...) body ...) or (define-macro name procedure)" => Declare(procedural::define_macro);
    /// Defines a global during expansion, for macros and the program alike.
    "define-for-syntax", "(define-for-syntax (name parameter ...) body ...)" => Declare(procedural::define_for_syntax);
    /// Defines `make-name`, `name?`, and for each field `name-field` and `name-field-set!`.
    "define-record", "(define-record name field ...)" => Rewrite(record::define_record);
    /// Exports import sets from a file that another requires.
    "%provide", "(#%provide name ...)" => Declare(racket::provide);
    /// The body of a procedure that the VM carries out itself.
    "%instruction", "(%instruction name)" => Expression(instruction);

    library = "(ambit match)";

    /// Runs the first clause whose pattern fits `value`. A pattern is a name, `_`, a literal, a quote,
    /// a quasiquote, a list or vector of patterns with `...` after one that repeats,
    /// `(? predicate pattern ...)`, `(= procedure pattern)`, `($ record-type pattern ...)`, or an
    /// `and`, `or` or `not` of patterns. Calling `next` goes on to the next clause.
    "match", "(match value (pattern [(=> next)] body ...) ...)" => Rewrite(matching::match_);

    library = "(ambit search)";

    /// Gives the value of its first alternative, and of the next one each time the program fails.
    "amb", "(amb alternative ...)" => Expression(|it, form, scope| search::amb(it, form, scope, "%choose"));
    /// As `amb`, in random order.
    "ramb", "(ramb alternative ...)" => Expression(|it, form, scope| search::amb(it, form, scope, "%choose-at-random"));
    /// Gives the solutions of `expression`, and once those have all failed, the ones of `otherwise`.
    "if-fail", "(if-fail expression otherwise)" => Expression(search::if_fail);
    /// As `let*`, but each name is chosen at its first use.
    "amb-let", "(amb-let ((name choice) ... ((name ...) (distinct-from list)) ...) body ...)" => Expression(search::amb_let);
    /// `distinct-from` goes in an `amb-let`, and gives its names different elements of the list.
    "distinct-from", "((name ...) (distinct-from list))" => Auxiliary;
    /// Assigns a variable for good: backtracking does not undo it.
    "permanent-set!", "(permanent-set! name value)" => Expression(|it, form, scope| binding::set(it, form, scope, Assignment::Permanent));
}

fn quote(expander: &mut Expander, form: &Syntax, _: &Scope) -> Result<Expr> {
    let [datum] = operands(form)? else { return Err(malformed(form)) };
    expander.quoted(datum, form)
}

fn instruction(_: &mut Expander, form: &Syntax, _: &Scope) -> Result<Expr> {
    let name = operands(form)?.first().and_then(Syntax::ident).ok_or_else(|| malformed(form))?;
    Ok(Expr::new(ExprKind::Instruction(name.symbol().clone()), form))
}

fn raise_syntax_error(expander: &mut Expander, form: &Syntax, _: &Scope) -> Result<Syntax> {
    let [message, irritants @ ..] = operands(form)? else { return Err(malformed(form)) };
    let message = message.string().ok_or_else(|| malformed(form))?;
    let mut fault = syntax_error(form, message);
    for irritant in irritants {
        fault = fault.with(irritant.to_value(expander.host.heap())?);
    }
    Err(fault)
}
