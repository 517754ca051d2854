//! Quasiquotation. A part with no unquote in it stays a constant.

use crate::expand::scope::Scope;
use crate::expand::{Datum, Expander, Expr, Syntax, malformed, operands, syntax_error};
use crate::fault::Result;

pub fn quasiquote(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<Expr> {
    let [template] = operands(form)? else { return Err(malformed(form)) };
    let built = it.template_part(template, 1, scope)?;
    it.or_quoted(built, template)
}

/// How a `(keyword operand)` changes the level of quotation.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Quasiquote,
    Unquote,
    Splice,
}

impl Expander<'_> {
    fn or_quoted(&mut self, built: Option<Expr>, template: &Syntax) -> Result<Expr> {
        built.map_or_else(|| self.quoted(template, template), Ok)
    }

    fn mark(&mut self, items: &[Syntax], scope: &Scope) -> Result<Option<Mark>> {
        let [keyword, _] = items else { return Ok(None) };
        let marks = [
            ("quasiquote", Mark::Quasiquote),
            ("unquote", Mark::Unquote),
            ("unquote-splicing", Mark::Splice),
        ];
        for (name, mark) in marks {
            if self.is_keyword(keyword, name, scope)? {
                return Ok(Some(mark));
            }
        }
        Ok(None)
    }

    /// The code that builds `template`, or `None` if it is constant.
    fn template_part(
        &mut self,
        template: &Syntax,
        level: usize,
        scope: &Scope,
    ) -> Result<Option<Expr>> {
        self.descend(template, |this| match &template.datum {
            Datum::Vector(items) => (this.template_items(items, None, template, level, scope)?)
                .map(|list| this.call_builtin("list->vector", [list], template))
                .transpose(),
            Datum::List(items, Some(tail)) => {
                this.template_items(items, Some(tail), template, level, scope)
            }
            Datum::List(items, None) => match (this.mark(items, scope)?, level) {
                (Some(Mark::Unquote), 1) => this.expr(&items[1], scope).map(Some),
                (Some(Mark::Splice), 1) => {
                    Err(syntax_error(template, "`,@` has no list to splice into"))
                }
                (Some(Mark::Quasiquote), _) => {
                    this.template_items(items, None, template, level + 1, scope)
                }
                (Some(_), _) => this.template_items(items, None, template, level - 1, scope),
                // `(a . ,b)` is read as `(a unquote b)`.
                (None, _) => match items.split_at(items.len().saturating_sub(2)) {
                    (front, back) if this.mark(back, scope)?.is_some() => {
                        let tail = template.list_like(back.to_vec());
                        this.template_items(front, Some(&tail), template, level, scope)
                    }
                    _ => this.template_items(items, None, template, level, scope),
                },
            },
            _ => Ok(None),
        })
    }

    fn template_items(
        &mut self,
        items: &[Syntax],
        tail: Option<&Syntax>,
        form: &Syntax,
        level: usize,
        scope: &Scope,
    ) -> Result<Option<Expr>> {
        let mut parts = Vec::new();
        for item in items {
            let inner = item.list().unwrap_or_default();
            parts.push(match self.mark(inner, scope)? {
                Some(Mark::Splice) if level == 1 => ("append", Some(self.expr(&inner[1], scope)?)),
                _ => ("cons", self.template_part(item, level, scope)?),
            });
        }
        let built_tail =
            tail.map(|tail| self.template_part(tail, level, scope)).transpose()?.flatten();
        let changing = parts.iter().rposition(|(_, built)| built.is_some()).map(|last| last + 1);
        let Some(changing) = built_tail.as_ref().map(|_| items.len()).or(changing) else {
            return Ok(None);
        };
        let constant_tail = form.like(Datum::dotted(items[changing..].to_vec(), tail.cloned()));
        let mut list = self.or_quoted(built_tail, &constant_tail)?;
        for (index, (join, built)) in parts.into_iter().enumerate().take(changing).rev() {
            let part = self.or_quoted(built, &items[index])?;
            let ends_the_list = join == "append" && tail.is_none() && index + 1 == items.len();
            list = if ends_the_list {
                part
            } else {
                self.call_builtin(join, [part, list], &items[index])?
            };
        }
        Ok(Some(list))
    }
}
