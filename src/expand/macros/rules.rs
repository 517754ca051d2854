//! Defining a `syntax-rules` macro: its patterns and templates, checked and parsed once.

use crate::expand::scope::Scope;
use crate::expand::{
    Datum, Expander, Ident, Syntax, list_of, malformed, name_of, operands, syntax_error,
};
use crate::fault::Result;
use std::ops::Range;

pub struct Rules {
    pub(super) scope: Scope,
    pub(super) rules: Vec<Rule>,
    pub bytes: usize,
}

impl Rules {
    pub fn sources(&self) -> impl Iterator<Item = &Syntax> {
        self.rules.iter().map(|rule| &rule.source)
    }
}

pub(super) struct Rule {
    pub source: Syntax,
    pub pattern: Pattern,
    pub template: Template,
    pub variables: usize,
}

pub(super) enum Pattern {
    Anything,
    Variable(usize),
    /// A variable and an ellipsis that end a list.
    Rest(usize),
    Literal(Ident),
    Constant(Syntax),
    List(Box<Sequence>, Option<Box<Pattern>>),
    Vector(Box<Sequence>),
}

/// `before ... repeated <ellipsis> after ...`, with the variables inside `repeated`.
#[derive(Default)]
pub(super) struct Sequence {
    pub before: Vec<Pattern>,
    pub repeated: Option<(Pattern, Range<usize>)>,
    pub after: Vec<Pattern>,
}

pub(super) enum Template {
    Variable(usize),
    Name(Ident),
    Constant(Syntax),
    List(Vec<Template>, Option<Box<Template>>),
    Vector(Vec<Template>),
    /// An item and one ellipsis. For each `(from, to)`, variable `to` runs through `from`.
    Repeat(Box<Template>, Vec<(usize, usize)>),
}

struct Parser<'a> {
    scope: &'a Scope,
    ellipsis: Option<&'a Ident>,
    literals: Vec<&'a Ident>,
    /// The pattern's variables, each with the count of ellipses that follow it.
    variables: Vec<(Ident, usize)>,
    /// For each ellipsis around the template being parsed, outermost first, its variables.
    repeats: Vec<Vec<(usize, usize)>>,
    /// The count of variables, with those that the template's ellipses have added.
    count: usize,
    escaped: bool,
}

impl Parser<'_> {
    fn is_ellipsis(&self, it: &mut Expander, form: &Syntax) -> Result<bool> {
        match (form.ident(), self.ellipsis) {
            (Some(ident), _) if self.escaped || self.literals.contains(&ident) => Ok(false),
            (ident, Some(custom)) => Ok(ident == Some(custom)),
            (_, None) => it.is_keyword(form, "...", self.scope),
        }
    }

    /// How many ellipses `items` starts with.
    fn ellipses(&self, it: &mut Expander, items: &[Syntax]) -> Result<usize> {
        let mut count = 0;
        while count < items.len() && self.is_ellipsis(it, &items[count])? {
            count += 1;
        }
        Ok(count)
    }

    fn pattern(&mut self, it: &mut Expander, form: &Syntax, depth: usize) -> Result<Pattern> {
        it.descend(form, |it| {
            Ok(match &form.datum {
                _ if self.is_ellipsis(it, form)? => {
                    return Err(syntax_error(form, "this ellipsis follows no pattern"));
                }
                Datum::Ident(ident) if self.literals.contains(&ident) => {
                    Pattern::Literal(ident.clone())
                }
                _ if it.is_keyword(form, "_", self.scope)? => Pattern::Anything,
                Datum::Ident(ident) => {
                    if self.variables.iter().any(|(other, _)| other == ident) {
                        return Err(syntax_error(
                            form,
                            format!("`{}` is in this pattern twice", ident.name()),
                        ));
                    }
                    self.variables.push((ident.clone(), depth));
                    Pattern::Variable(self.variables.len() - 1)
                }
                Datum::Constant(_) => Pattern::Constant(form.clone()),
                Datum::Vector(items) => Pattern::Vector(self.sequence(it, items, depth)?),
                Datum::List(items, tail) => {
                    let mut sequence = self.sequence(it, items, depth)?;
                    let mut tail =
                        tail.as_ref().map(|tail| self.pattern(it, tail, depth)).transpose()?;
                    if let (Some((Pattern::Variable(index), _)), [], None) =
                        (&sequence.repeated, &sequence.after[..], &tail)
                    {
                        (tail, sequence.repeated) = (Some(Pattern::Rest(*index)), None);
                    }
                    Pattern::List(sequence, tail.map(Box::new))
                }
            })
        })
    }

    fn sequence(
        &mut self,
        it: &mut Expander,
        items: &[Syntax],
        depth: usize,
    ) -> Result<Box<Sequence>> {
        let (mut sequence, mut items) = (Box::<Sequence>::default(), items.iter());
        while let Some(item) = items.next() {
            if sequence.repeated.is_some() {
                sequence.after.push(self.pattern(it, item, depth)?);
            } else if self.ellipses(it, items.as_slice())? > 0 {
                items.next();
                let first = self.variables.len();
                let pattern = self.pattern(it, item, depth + 1)?;
                sequence.repeated = Some((pattern, first..self.variables.len()));
            } else {
                sequence.before.push(self.pattern(it, item, depth)?);
            }
        }
        Ok(sequence)
    }

    fn template(&mut self, it: &mut Expander, form: &Syntax) -> Result<Template> {
        it.descend(form, |it| {
            Ok(match &form.datum {
                _ if self.is_ellipsis(it, form)? => {
                    return Err(syntax_error(form, "this ellipsis follows no template"));
                }
                Datum::Ident(ident) => {
                    let Some(mut index) =
                        self.variables.iter().position(|(other, _)| other == ident)
                    else {
                        return Ok(Template::Name(ident.clone()));
                    };
                    let Some(outermost) = self.repeats.len().checked_sub(self.variables[index].1)
                    else {
                        return Err(syntax_error(
                            form,
                            format!(
                                "`{}` needs an ellipsis after it, as in the pattern",
                                ident.name()
                            ),
                        ));
                    };
                    for repeat in &mut self.repeats[outermost..] {
                        repeat.push((index, self.count));
                        (index, self.count) = (self.count, self.count + 1);
                    }
                    Template::Variable(index)
                }
                Datum::Constant(_) => Template::Constant(form.clone()),
                Datum::Vector(items) => Template::Vector(self.templates(it, items)?),
                Datum::List(items, None)
                    if items.len() == 2 && self.is_ellipsis(it, &items[0])? =>
                {
                    self.escaped = true;
                    let template = self.template(it, &items[1])?;
                    self.escaped = false;
                    template
                }
                Datum::List(items, tail) => {
                    let items = self.templates(it, items)?;
                    let tail = tail.as_ref().map(|tail| self.template(it, tail)).transpose()?;
                    Template::List(items, tail.map(Box::new))
                }
            })
        })
    }

    fn templates(&mut self, it: &mut Expander, mut items: &[Syntax]) -> Result<Vec<Template>> {
        let mut templates = Vec::new();
        while let [item, rest @ ..] = items {
            let ellipses = self.ellipses(it, rest)?;
            let outer = self.repeats.len();
            self.repeats.resize(outer + ellipses, Vec::new());
            let mut template = self.template(it, item)?;
            for variables in self.repeats.drain(outer..).rev() {
                if variables.is_empty() {
                    return Err(syntax_error(
                        item,
                        "an ellipsis follows this, but nothing in it repeats",
                    ));
                }
                template = Template::Repeat(Box::new(template), variables);
            }
            templates.push(template);
            items = &rest[ellipses..];
        }
        Ok(templates)
    }
}

impl Expander<'_> {
    pub fn parse_rules(&mut self, spec: &Syntax, scope: &Scope) -> Result<Rules> {
        let (ellipsis, literals, forms) = match operands(spec)? {
            [ellipsis, literals, forms @ ..] if ellipsis.ident().is_some() => {
                (ellipsis.ident(), literals, forms)
            }
            [literals, forms @ ..] => (None, literals, forms),
            [] => return Err(malformed(spec)),
        };
        let literals = list_of(literals)?.iter().map(name_of).collect::<Result<_>>()?;
        let mut parser = Parser {
            scope,
            ellipsis,
            literals,
            variables: Vec::new(),
            repeats: Vec::new(),
            count: 0,
            escaped: false,
        };
        let (mut rules, budget) = (Vec::new(), self.budget.0);
        for form in forms {
            let [source, template] = list_of(form)? else { return Err(malformed(form)) };
            let ([_keyword, items @ ..], tail) = source.parts() else {
                return Err(malformed(source));
            };
            let operands = source.like(Datum::List(items.to_vec().into(), tail.cloned()));
            parser.variables.clear();
            let pattern = parser.pattern(self, &operands, 0)?;
            parser.count = parser.variables.len();
            let template = parser.template(self, template)?;
            rules.push(Rule { source: source.clone(), pattern, template, variables: parser.count });
        }
        let bytes = 4 * (budget - self.budget.0);
        self.host.heap().charge(bytes);
        Ok(Rules { scope: scope.clone(), rules, bytes })
    }
}
