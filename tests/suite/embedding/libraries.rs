//! The host's libraries.

use super::{Captured, error_of};
use ambit::{Engine, ErrorKind, Library, Result, Symbol};

fn geometry() -> Library {
    Library::new("(host geometry)")
        .function("%double", "Doubles.", |n: i64| 2 * n)
        .function("(area w h)", "Multiplies.", |w: i64, h: i64| w * h)
        .source("(display \"loaded\") (define (perimeter w h) (%double (+ w h)))")
        .source("(define-syntax tile (syntax-rules () ((_ side) (area side side))))")
        .export("perimeter", "Goes round.")
        .export("tile", "Squares.")
}

fn engine_with(library: Library) -> (Engine, Captured) {
    let (mut engine, out) = (Engine::builder().sandbox(true).build(), Captured::default());
    engine.register_library(library).set_stdout(out.clone());
    (engine, out)
}

#[test]
fn a_library_is_loaded_once_on_import() -> Result<()> {
    let (mut engine, out) = engine_with(geometry());
    assert_eq!(error_of(&mut engine, "area").kind(), ErrorKind::Unbound);
    assert!(engine.eval::<bool>("(cond-expand ((library (host geometry)) #t) (else #f))")?);
    assert_eq!(out.take(), "");
    let code =
        "(import (prefix (host geometry) g:)) (list (g:area 2 3) (g:perimeter 2 3) (g:tile 4))";
    assert_eq!(engine.eval::<Vec<i64>>(code)?, [6, 10, 16]);
    let exports: Vec<Symbol> = engine.eval("(library-exports '(host geometry))")?;
    assert_eq!(exports, ["area", "perimeter", "tile"].map(|name| Symbol(name.into())));
    assert_eq!(out.take(), "loaded");
    Ok(())
}

#[test]
fn a_visible_library_needs_no_import_and_can_be_redefined() -> Result<()> {
    let (mut engine, out) = engine_with(geometry().visible());
    assert_eq!(error_of(&mut engine, "%double").kind(), ErrorKind::Unbound);
    assert_eq!(out.take(), "");
    assert_eq!(engine.eval::<i64>("(define (f) (let ((x '(3))) (area 2 (car x)))) (f)")?, 6);
    assert_eq!(engine.eval::<(i64, i64)>("(define (area w h) 0) (list (f) (tile 3))")?, (0, 9));
    let closed = "(eval '(perimeter 1 1) (environment '(scheme base)))";
    assert_eq!(error_of(&mut engine, closed).kind(), ErrorKind::Unbound);
    let inside = error_of(&mut engine, "\n(list (perimeter 1 'a))");
    assert_eq!(inside.location().unwrap().to_string(), "<eval>:2:7");
    Ok(())
}

#[test]
fn a_broken_library_is_an_error_and_can_be_replaced() -> Result<()> {
    let (mut engine, _) = engine_with(Library::new("(a)").export("x", ""));
    assert!(error_of(&mut engine, "(import (a))").message().contains("never defines"));
    for source in ["(define x", "(define x (car 1))", "(import (a))"] {
        engine.register_library(Library::new("(a)").source(source).export("x", ""));
        error_of(&mut engine, "(import (a))");
    }
    engine.register_library(Library::new(" ( a ) ").source("(define x 1)").export("x", ""));
    assert_eq!(engine.eval::<i64>("(import (a)) x")?, 1);
    Ok(())
}
