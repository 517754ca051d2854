//! The error for a name with no definition, and a guess at what was meant.

use super::{Binding, Expr, ExprKind, Global, Ident, Namespace, Var, blame};
use crate::fault::{Cause, Fault};
use crate::source::Span;
use std::ops::Range;
use std::rc::Rc;

/// Names from other Lisps and other languages, by what takes their place here.
const FOREIGN: &[(&str, &str)] = &[
    ("define", "def defn defun defvar defparameter function var const"),
    ("define-macro", "defmacro"),
    ("define-record-type", "defstruct"),
    ("lambda", "fn λ"),
    ("set!", "setq setf"),
    ("begin", "progn"),
    ("cond", "elif elsif"),
    ("do", "while dotimes"),
    ("call/cc", "return"),
    ("map", "mapcar"),
    ("display", "print princ puts"),
    ("length", "len"),
    ("list-ref", "nth"),
    ("modulo", "mod %"),
    ("expt", "pow ** ^"),
    ("equal?", "== !="),
    ("and", "&&"),
    ("#t", "true"),
    ("#f", "false"),
    ("'()", "nil null empty"),
];

/// What to say of a name, a `#` syntax or a `(library` that only other Schemes have.
pub fn advice(name: &str) -> Option<&'static str> {
    let mut entries = include_str!("../../scheme/lib/absent.txt").split("\n\n");
    entries.find_map(|entry| {
        let (names, advice) = entry.trim().rsplit_once("\n  ")?;
        names.split_whitespace().any(|it| it == name).then_some(advice)
    })
}

/// `fault`, with the `advice` on `name` as its help, if there is any.
pub fn advised(fault: Fault, name: &str) -> Fault {
    advice(name).into_iter().fold(fault, Fault::help)
}

/// The reader's `fault`, with advice if it is at another Scheme's `#` syntax.
pub fn with_advice(fault: Fault) -> Fault {
    let found = fault.span.as_ref().filter(|span| span.text().starts_with('#')).and_then(|span| {
        advice(span.text()).or_else(|| advice(span.source.text[span.range().start..].get(..2)?))
    });
    found.into_iter().fold(fault, Fault::help)
}

/// The first of the `candidates` whose spelling is nearest to `name`, if any is near.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const MOST_SLIPS: usize = 2;
    const LONGEST: usize = 100;
    let folded = name.to_lowercase();
    let near = |other: &'a str| {
        let allowed = (name.len().max(other.len()) / 3).min(MOST_SLIPS);
        (name.len() <= LONGEST && name.len().abs_diff(other.len()) <= allowed && name != other)
            .then(|| (strsim::osa_distance(&folded, &other.to_lowercase()), other))
            .filter(|&(slips, _)| slips <= allowed)
    };
    candidates.filter_map(near).min_by_key(|&(slips, _)| slips).map(|(_, other)| other)
}

/// The variables that the expressions of `path` bind, innermost first. Each holds the next.
fn locals<'a>(path: &[&'a Expr]) -> Vec<&'a str> {
    let mut vars: Vec<&Rc<Var>> = Vec::new();
    for (outer, &inner) in path.iter().zip(path.iter().skip(1)) {
        let mut lambdas: Vec<_> = outer.clauses().iter().collect();
        match &outer.kind {
            ExprKind::Let(bindings, _) => vars.extend(bindings.iter().map(|(var, _)| var)),
            ExprKind::Fix(group, _) => {
                vars.extend(group.iter().map(|(var, _)| var));
                lambdas.extend(group.iter().map(|(_, lambda)| lambda));
            }
            _ => {}
        }
        let entered = lambdas.into_iter().filter(|lambda| std::ptr::eq(&lambda.body, inner));
        vars.extend(entered.flat_map(|lambda| &lambda.parameters));
    }
    let written = vars.into_iter().rev().filter(|var| matches!(var.name, Ident::Plain(_)));
    written.map(|var| var.name.name()).collect()
}

/// The names that the text around `span` seems to define, each with its keyword.
fn definitions(span: &Span) -> impl Iterator<Item = (&str, Range<usize>)> {
    let text = &span.source.text;
    let is_gap = |c: char| c.is_whitespace() || matches!(c, '(' | ')');
    text.match_indices("(define").filter_map(move |(at, _)| {
        let (keyword, rest) = text[at + 1..].split_once(is_gap)?;
        let rest = rest.trim_start_matches(is_gap);
        let start = text.len() - rest.len();
        Some((keyword, start..start + rest.find(is_gap)?)).filter(|_| keyword != "define-library")
    })
}

/// `fault`, with a note at a definition of `name` in the text that it is in, if there is one.
fn with_definition(fault: &Fault, name: &str) -> Option<Fault> {
    let (usage, source) = fault.span.as_ref().map(|span| (span, &span.source))?;
    let (keyword, range) = definitions(usage).find(|(_, it)| source.text[it.clone()] == *name)?;
    let span = Span::new(source, range.clone());
    let line = source.text[..range.start].rsplit('\n').next()?;
    let is_later = line.starts_with('(') && range.start > usage.range().start;
    Some(fault.clone().note(span, "it is defined here").help(match keyword {
        "define-syntax" | "define-macro" if is_later => {
            "define a macro above all code that uses it"
        }
        _ if is_later => "a program runs from the top down, so move the definition up",
        _ => "that definition is inside another form, or is not in force here",
    }))
}

/// `(- n 1)`, for the name `n-1` where `n` is among the `locals`.
fn as_arithmetic(name: &str, locals: &[&str]) -> Option<String> {
    let at = name.find(['+', '-', '*', '/', '<', '>', '='])?;
    let (left, operator, right) = (&name[..at], &name[at..=at], &name[at + 1..]);
    let is_operand = |part: &str| locals.contains(&part) || part.parse::<u64>().is_ok();
    (is_operand(left) && is_operand(right)).then(|| format!("({operator} {left} {right})"))
}

impl Namespace {
    /// The error for the use of `global` that ends `path`, in which each expression holds the next.
    pub fn unbound(&self, global: &Global, path: &[&Expr]) -> Fault {
        let (name, form) = (global.name.name(), &path[path.len() - 1].source);
        let fault = Fault::of(Cause::Unbound(name.into()), format!("`{name}` is not defined"));
        let (fault, locals) = (blame(fault, form), locals(path));
        if locals.contains(&name) && form.made_by.is_none() {
            return fault
                .help("the values of a `let` cannot use its names: try `let*` or `letrec`");
        }
        if let Some(fault) = with_definition(&fault, name) {
            return fault;
        }
        // A library's private names are found only in its text.
        let written =
            form.span.iter().flat_map(|it| definitions(it).map(|(_, at)| &it.source.text[at]));
        let nearby: Vec<_> = locals.iter().copied().chain(written).collect();
        let meant = self.likely_meant(name, &nearby);
        let operator = path.iter().rev().nth(1).and_then(|it| it.operator());
        let is_awaited = self.interaction.forward.borrow().keys().any(|it| it.name() == name);
        fault.help(if let Some(file) = self.module_homes.borrow().get(name) {
            format!("{file} defines it: that file must provide it, and this one require it")
        } else if let Some(library) = self.home_of(name) {
            match is_awaited {
                true => format!("if you mean the macro of {library}, this use of it is not well formed"),
                false => format!("it is in the library {library}: add (import {library})"),
            }
        } else if let Some(other) = meant.as_ref().filter(|it| it.to_lowercase() == name.to_lowercase()) {
            format!("did you mean `{other}`? Case matters, unless --fold-case reads the program as R5RS did")
        } else if let Some(advice) = advice(name) {
            advice.into()
        } else if let Some(call) = as_arithmetic(name, &locals) {
            format!("this is all one name: did you mean {call}?")
        } else if let Some(other) = meant {
            format!("did you mean `{other}`?")
        } else if operator.is_some_and(|it| it.source.is(form))
        {
            "define it, or quote the list if it is data, as in '(a b)".into()
        } else {
            format!("define it, or write '{name} for the symbol")
        })
    }

    /// Whether the unbound `name` was likely meant as syntax, so that what follows it is no code.
    pub fn seems_syntax(&self, name: &str) -> bool {
        let meant = self
            .catalog
            .get(name)
            .or_else(|| self.likely_meant(name, &[]).and_then(|other| self.catalog.get(&other)));
        advice(name).is_some() || meant.is_some_and(|entry| entry.is_syntax())
    }

    /// The built-in or host's library that exports `name`.
    fn home_of(&self, name: &str) -> Option<String> {
        let builtin = self.catalog.get(name).filter(|entry| entry.is_public());
        let hosted = || self.host_library(|it| it.exports().any(|member| member.name == name));
        builtin.map(|entry| entry.library.into()).or_else(|| Some(hosted()?.name.clone()))
    }

    /// The name that was likely meant. The user's own names come before the built-in ones.
    fn likely_meant(&self, name: &str, nearby: &[&str]) -> Option<String> {
        let (top, hosted) = (self.interaction.table.borrow(), self.hosted.borrow());
        let defined = top.iter().filter(|(_, binding)| match binding {
            Binding::Global(global) => global.declared.get() && global.builtin.get().is_none(),
            binding => matches!(binding, Binding::Macro(_) | Binding::Imported(_)),
        });
        let own = nearby.iter().copied().chain(defined.map(|(ident, _)| ident.name()));
        let builtins = (self.catalog.entries().map(|entry| entry.name))
            .chain(hosted.iter().flat_map(|it| it.exports()).map(|member| member.name.as_str()));
        let foreign = FOREIGN.iter().find(|(_, names)| names.split(' ').any(|it| it == name));
        let meant = match foreign {
            Some(&(ours, _)) => nearest(name, own).or(Some(ours)),
            None => nearest(name, own.chain(builtins).filter(|it| !it.starts_with('%'))),
        };
        meant.map(str::to_string)
    }
}
