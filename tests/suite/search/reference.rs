//! What a program should print. This evaluator shares nothing with ambit, and has no trail: a
//! choice copies every variable that there is, and backtracking copies them back.

use super::program::{Expr, GLOBALS, JUMPS, Program, REFUSED};
use std::collections::VecDeque;
use std::rc::Rc;

const MAX_STEPS: usize = 5000;

type Then<'a> = Rc<dyn Fn(&mut Machine<'a>, usize) -> Next<'a> + 'a>;

#[derive(Clone)]
enum Next<'a> {
    /// With the address of each variable.
    Eval(&'a Expr, Vec<usize>, Then<'a>),
    Give(usize, Then<'a>),
    Fail,
    Stop,
}

/// A `dynamic-wind` or a collector, each with an identity.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Wind(usize),
    Collector(usize),
}

#[derive(Clone, Default)]
struct Dynamic {
    extents: Vec<Extent>,
    level: usize,
}

#[derive(Clone, Default)]
struct Store<'a> {
    variables: Vec<usize>,
    saved: Option<(Dynamic, Then<'a>)>,
}

struct Choice<'a> {
    store: Store<'a>,
    dynamic: Dynamic,
    alternatives: VecDeque<Next<'a>>,
    /// In a fair search, each value of a generator is a level deeper than the one before.
    is_generator: bool,
    /// Whether it is "the rest" of a generator, which only splits in two again.
    is_rest: bool,
}

struct Search<'a> {
    choices: VecDeque<Choice<'a>>,
    fair: bool,
    found: Vec<usize>,
    before: Store<'a>,
    /// Where it goes when it has finished.
    outside: Dynamic,
    then: Then<'a>,
}

#[derive(Default)]
struct Machine<'a> {
    store: Store<'a>,
    dynamic: Dynamic,
    searches: Vec<Search<'a>>,
    saves_for_good: bool,
    tally: usize,
    jumps: usize,
    steps: usize,
    printed: String,
}

/// `None` if the program takes too long to be worth running.
pub fn output(program: &Program) -> Option<String> {
    let mut machine = Machine { saves_for_good: program.saves_for_good, ..Machine::default() };
    machine.store.variables = vec![0; GLOBALS];
    let finish = then(|machine, value| {
        machine.printed += &value.to_string();
        Next::Stop
    });
    machine.open_search(false, finish.clone());
    let mut next = Next::Eval(&program.body, (0..GLOBALS).collect(), finish);
    while machine.steps < MAX_STEPS {
        machine.steps += 1;
        next = match next {
            Next::Eval(expr, scope, then) => machine.eval(expr, scope, then),
            Next::Give(value, then) => then(&mut machine, value),
            Next::Fail => machine.fail(),
            Next::Stop => {
                let Machine { printed, store: Store { variables, .. }, tally, .. } = machine;
                return Some(format!("{printed}({} {} {tally})", variables[0], variables[1]));
            }
        };
    }
    None
}

fn then<'a>(rest: impl Fn(&mut Machine<'a>, usize) -> Next<'a> + 'a) -> Then<'a> {
    Rc::new(rest)
}

impl<'a> Machine<'a> {
    fn eval(&mut self, expr: &'a Expr, scope: Vec<usize>, rest: Then<'a>) -> Next<'a> {
        let (outer, outside) = (scope.clone(), self.dynamic.clone());
        let (first, after): (&Expr, Then) = match expr {
            Expr::Digit(digit) => return Next::Give(*digit, rest),
            Expr::Get(var) => return Next::Give(self.store.variables[scope[*var]], rest),
            Expr::Level => return Next::Give(self.dynamic.level, rest),
            Expr::Amb(exprs) | Expr::IfFail(exprs) => {
                let each = exprs.iter().map(|expr| Next::Eval(expr, scope.clone(), rest.clone()));
                return self.choose(each.collect(), false);
            }
            Expr::UpTo(last) => {
                let each = (1..=*last).map(|digit| Next::Give(digit, rest.clone()));
                return self.choose(each.collect(), true);
            }
            Expr::Set(var, value) => (
                value,
                then(move |machine, value| {
                    machine.store.variables[outer[*var]] = value;
                    rest(machine, value)
                }),
            ),
            Expr::Tally(value) => (
                value,
                then(move |machine, value| {
                    machine.tally = (machine.tally + value) % 10;
                    Next::Give(machine.tally, rest.clone())
                }),
            ),
            Expr::Let(init, body) => (
                init,
                then(move |machine, value| {
                    let inner = [&outer[..], &[machine.store.variables.len()]].concat();
                    machine.store.variables.push(value);
                    Next::Eval(body, inner, rest.clone())
                }),
            ),
            Expr::Add(a, b) => (
                a,
                then(move |_, a| {
                    let rest = rest.clone();
                    Next::Eval(b, outer.clone(), then(move |it, b| rest(it, (a + b) % 10)))
                }),
            ),
            Expr::IfOdd(test, yes, no) => (
                test,
                then(move |_, test| Next::Eval([no, yes][test % 2], outer.clone(), rest.clone())),
            ),
            Expr::Note(value) => (
                value,
                then(move |machine, value| {
                    machine.printed += &value.to_string();
                    rest(machine, value)
                }),
            ),
            Expr::Require(value) => {
                (value, then(move |it, x| if x % 3 == 0 { Next::Fail } else { rest(it, x) }))
            }
            Expr::Wind(body) => {
                self.enter(Extent::Wind(self.steps));
                (body, then(move |machine, value| machine.jump(&outside, value, &rest)))
            }
            Expr::AtLevel(level, body) => {
                self.dynamic.level = *level;
                (body, then(move |machine, value| machine.jump(&outside, value, &rest)))
            }
            Expr::Save(body) => {
                self.store.saved = Some((outside, rest.clone()));
                (body, rest)
            }
            Expr::Jump(value) => (value, then(move |it, value| it.jump_to_saved(value, &rest))),
            Expr::Collect { limit, fair, body, .. } => {
                self.open_search(*fair, rest);
                self.enter(Extent::Collector(self.steps));
                (body, then(move |machine, value| machine.collect(value, *limit)))
            }
        };
        Next::Eval(first, scope, after)
    }

    fn search(&mut self) -> &mut Search<'a> {
        self.searches.last_mut().unwrap()
    }

    fn open_search(&mut self, fair: bool, then: Then<'a>) {
        let (before, outside) = (self.store.clone(), self.dynamic.clone());
        let (choices, found) = Default::default();
        self.searches.push(Search { choices, fair, found, before, outside, then });
    }

    fn collect(&mut self, value: usize, limit: usize) -> Next<'a> {
        self.search().found.push(value);
        if self.search().found.len() < limit { Next::Fail } else { self.close_search() }
    }

    fn close_search(&mut self) -> Next<'a> {
        let search = self.search();
        let (found, outside, then) =
            (search.found.clone(), search.outside.clone(), search.then.clone());
        let next = self.jump(&outside, found.iter().sum::<usize>() % 10, &then);
        let digits: Vec<_> = found.iter().map(usize::to_string).collect();
        self.printed += &format!("({})", digits.join(" "));
        next
    }

    fn choose(&mut self, mut alternatives: VecDeque<Next<'a>>, is_generator: bool) -> Next<'a> {
        let waits = self.search().fair && (is_generator || alternatives.len() > 1);
        let now = if waits { None } else { alternatives.pop_front() };
        if !alternatives.is_empty() {
            let (store, dynamic) = (self.store.clone(), self.dynamic.clone());
            let is_generator = is_generator && waits;
            let choice = Choice { store, dynamic, alternatives, is_generator, is_rest: false };
            let choices = &mut self.search().choices;
            if waits { choices.push_back(choice) } else { choices.push_front(choice) }
        }
        now.unwrap_or(Next::Fail)
    }

    fn fail(&mut self) -> Next<'a> {
        let Some(mut choice) = self.search().choices.pop_front() else {
            if self.searches.len() > 1 {
                return self.close_search();
            }
            self.leave_for(&Dynamic::default());
            self.printed += "none";
            return Next::Stop;
        };
        if choice.is_rest {
            self.search().choices.push_back(Choice { is_rest: false, ..choice });
            return Next::Fail;
        }
        let (next, dynamic) = (choice.alternatives.pop_front().unwrap(), choice.dynamic.clone());
        self.leave_for(&dynamic);
        self.restore(&choice.store);
        if !choice.alternatives.is_empty() {
            let (store, is_rest) = (self.store.clone(), choice.is_generator);
            self.search().choices.push_front(Choice { store, is_rest, ..choice });
        }
        self.enter_all(&dynamic);
        next
    }

    /// Younger variables keep their values.
    fn restore(&mut self, store: &Store<'a>) {
        self.store.variables[..store.variables.len()].copy_from_slice(&store.variables);
        if !self.saves_for_good {
            self.store.saved = store.saved.clone();
        }
    }

    fn jump_to_saved(&mut self, value: usize, rest: &Then<'a>) -> Next<'a> {
        let Some((dynamic, then)) = self.store.saved.clone().filter(|_| self.jumps < JUMPS) else {
            return Next::Give(value, rest.clone());
        };
        self.jumps += 1;
        let mut entered = dynamic.extents.iter().filter(|it| !self.dynamic.extents.contains(it));
        if entered.any(|extent| matches!(extent, Extent::Collector(_))) {
            return Next::Give(REFUSED, rest.clone());
        }
        self.jump(&dynamic, value, &then)
    }

    fn jump(&mut self, dynamic: &Dynamic, value: usize, then: &Then<'a>) -> Next<'a> {
        self.leave_for(dynamic);
        self.enter_all(dynamic);
        Next::Give(value, then.clone())
    }

    fn leave_for(&mut self, target: &Dynamic) {
        while let Some(extent) = self.dynamic.extents.pop_if(|it| !target.extents.contains(it)) {
            match extent {
                Extent::Wind(_) => self.mark('>'),
                Extent::Collector(_) => {
                    let before = self.searches.pop().unwrap().before;
                    self.restore(&before);
                }
            }
        }
    }

    fn enter_all(&mut self, target: &Dynamic) {
        target.extents[self.dynamic.extents.len()..].iter().for_each(|&it| self.enter(it));
        self.dynamic.level = target.level;
    }

    fn enter(&mut self, extent: Extent) {
        if let Extent::Wind(_) = extent {
            self.mark('<');
        }
        self.dynamic.extents.push(extent);
    }

    fn mark(&mut self, sign: char) {
        self.store.variables[0] = (self.store.variables[0] + 1) % 10;
        self.printed += &format!("{sign}{}", self.store.variables[0]);
    }
}
