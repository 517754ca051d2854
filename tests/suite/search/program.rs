//! Random programs that search, and their text. Every value in them is a digit.

use crate::random::Random;

/// The variables `v0` and `v1` are global. Each `let` binds the next.
pub const GLOBALS: usize = 2;
/// How many jumps a program may make, so that it ends.
pub const JUMPS: usize = 6;
/// What a jump gives that leads into a closed collector.
pub const REFUSED: usize = 9;

pub const PRELUDE: &str = "
(define (add . digits) (modulo (apply + digits) 10))
(define (note x) (display x) x)
(define (total digits) (apply add (note digits)))
(define (checked x) (require (> (modulo x 3) 0)) x)
(define (mark text) (display text) (set! v0 (note (add v0 1))))
(define level (make-parameter 0))
(define (jump x)
  (cond ((and saved (> jumps 0))
         (permanent-set! jumps (- jumps 1))
         (guard (error (#t refused)) (saved x)))
        (else x)))
";

pub enum Expr {
    Digit(usize),
    Get(usize),
    Set(usize, Box<Expr>),
    /// Adds to a variable that only `permanent-set!` assigns.
    Tally(Box<Expr>),
    Let(Box<Expr>, Box<Expr>),
    Add(Box<Expr>, Box<Expr>),
    IfOdd(Box<Expr>, Box<Expr>, Box<Expr>),
    Note(Box<Expr>),
    Require(Box<Expr>),
    Amb(Vec<Expr>),
    IfFail(Vec<Expr>),
    /// The digits from 1 to this.
    UpTo(usize),
    Wind(Box<Expr>),
    Level,
    AtLevel(usize, Box<Expr>),
    /// Keeps its continuation for `Jump`.
    Save(Box<Expr>),
    Jump(Box<Expr>),
    Collect {
        limit: usize,
        fair: bool,
        lazy: bool,
        body: Box<Expr>,
    },
}

pub struct Program {
    pub body: Expr,
    /// Whether the saved continuation outlives its branch. If so, every search is a plain one,
    /// since the rules leave open what a jump into a branch that was set aside sees.
    pub saves_for_good: bool,
}

impl Program {
    pub fn random(random: &mut Random) -> Program {
        let saves_for_good = random.below(2) == 0;
        let body = Maker { random, plain: saves_for_good }.expr(6, GLOBALS, false);
        let body = Expr::Jump(Box::new(Expr::Note(Box::new(body))));
        Program { body, saves_for_good }
    }

    /// Top-level forms that print one line.
    pub fn text(&self) -> String {
        format!(
            "(define-values (v0 v1 tally saved jumps refused) (values 0 0 0 #f {JUMPS} {REFUSED}))
             (guard (error (#t (display \"none\"))) (note {})) (print (list v0 v1 tally))\n",
            self.show(&self.body, GLOBALS)
        )
    }

    fn show(&self, expr: &Expr, bound: usize) -> String {
        let show = |expr| self.show(expr, bound);
        let show_all = |exprs: &[Expr]| {
            exprs.iter().map(|expr| self.show(expr, bound)).collect::<Vec<_>>().join(" ")
        };
        match expr {
            Expr::Digit(digit) => digit.to_string(),
            Expr::Get(var) => format!("v{var}"),
            Expr::Set(var, value) => format!("(begin (set! v{var} {}) v{var})", show(value)),
            Expr::Tally(value) => {
                format!("(begin (permanent-set! tally (add {} tally)) tally)", show(value))
            }
            Expr::Let(init, body) => {
                format!("(let ((v{bound} {})) {})", show(init), self.show(body, bound + 1))
            }
            Expr::Add(a, b) => format!("(modulo (+ {} {}) 10)", show(a), show(b)),
            Expr::IfOdd(test, yes, no) => {
                format!("(if (odd? {}) {} {})", show(test), show(yes), show(no))
            }
            Expr::Note(value) => format!("(note {})", show(value)),
            Expr::Require(value) => format!("(checked {})", show(value)),
            Expr::Amb(alternatives) => format!("(amb {})", show_all(alternatives)),
            Expr::IfFail(alternatives) => format!("(if-fail {})", show_all(alternatives)),
            Expr::UpTo(last) => format!("(an-integer-between 1 {last})"),
            Expr::Wind(body) => format!(
                "(dynamic-wind (lambda () (mark '<)) (lambda () {}) (lambda () (mark '>)))",
                show(body)
            ),
            Expr::Level => "(level)".into(),
            Expr::AtLevel(level, body) => {
                format!("(parameterize ((level {level})) {})", show(body))
            }
            Expr::Save(body) => {
                let set = if self.saves_for_good { "permanent-set!" } else { "set!" };
                format!("(call/cc (lambda (k) ({set} saved k) {}))", show(body))
            }
            Expr::Jump(value) => format!("(jump {})", show(value)),
            Expr::Collect { limit, fair, lazy, body } => {
                let order = if *fair { "breadth-first" } else { "depth-first" };
                let list = match lazy {
                    true => format!("(stream->list (solution-stream {}) {limit})", show(body)),
                    false => format!("(n-solutions {limit} {})", show(body)),
                };
                format!("(total (parameterize ((search-order '{order})) {list}))")
            }
        }
    }
}

fn sum(a: Box<Expr>, b: Box<Expr>) -> Box<Expr> {
    Box::new(Expr::Add(a, b))
}

/// Changes and prints a variable, so that a wrong undo of it shows.
fn shown(var: usize) -> Box<Expr> {
    let next = sum(Box::new(Expr::Get(var)), Box::new(Expr::Digit(1)));
    Box::new(Expr::Note(Box::new(Expr::Set(var, next))))
}

struct Maker<'a> {
    random: &'a mut Random,
    plain: bool,
}

impl Maker<'_> {
    /// An expression that sees `bound` variables, in a search that may be `fair`.
    fn expr(&mut self, depth: usize, bound: usize, fair: bool) -> Expr {
        let var = self.random.below(bound).max(self.random.below(bound));
        let digit = self.random.below(10);
        let kind = self.random.below(if depth == 0 { 5 } else { 30 });
        let mut part = |bound| Box::new(self.expr(depth - 1, bound, fair));
        match kind {
            0 => Expr::Digit(digit),
            1 | 2 => Expr::Get(var),
            3 => Expr::UpTo(1 + digit % 3),
            4 => Expr::Level,
            5 => Expr::Set(var, part(bound)),
            6 | 7 => Expr::Set(var, sum(part(bound), Box::new(Expr::Get(var)))),
            8 => Expr::Tally(part(bound)),
            9..=11 => Expr::Let(part(bound), sum(part(bound + 1), shown(bound))),
            12 | 13 => Expr::Add(part(bound), part(bound)),
            14 => Expr::IfOdd(part(bound), part(bound), part(bound)),
            15 => Expr::Note(part(bound)),
            16 => Expr::Require(part(bound)),
            17 if !fair => Expr::IfFail(vec![*part(bound), *part(bound)]),
            17..=19 => Expr::Amb((0..[0, 1, 2, 2, 3][digit % 5]).map(|_| *part(bound)).collect()),
            20 => Expr::Wind(part(bound)),
            21 => Expr::AtLevel(digit, part(bound)),
            22 => Expr::Add(Box::new(Expr::Save(part(bound))), Box::new(Expr::Jump(part(bound)))),
            23..=25 => Expr::Save(part(bound)),
            26 | 27 => Expr::Jump(part(bound)),
            _ => {
                let [fair, lazy] = [(); 2].map(|()| !self.plain && self.random.below(2) == 0);
                let body = Box::new(self.expr(depth - 1, bound, fair));
                Expr::Collect { limit: 1 + digit, fair, lazy, body }
            }
        }
    }
}
