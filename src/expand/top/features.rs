//! `cond-expand`, and the features that it knows.

use crate::expand::scope::Scope;
use crate::expand::{Expander, Syntax, list_of, malformed, operands};
use crate::fault::Result;

pub fn features() -> impl Iterator<Item = &'static str> {
    let own = "r7rs ambit exact-closed exact-complex ieee-float full-unicode ratios srfi-1 srfi-2 \
        srfi-6 srfi-8 srfi-9 srfi-11 srfi-13 srfi-14 srfi-16 srfi-23 srfi-26 srfi-27 srfi-28 \
        srfi-39 srfi-41 srfi-60 srfi-64 srfi-69 srfi-125 srfi-128 srfi-132 srfi-133 srfi-151 srfi-158";
    own.split(' ').chain([crate::platform::FAMILY, crate::platform::OS])
}

pub fn cond_expand(it: &mut Expander, form: &Syntax, _: &Scope) -> Result<Vec<Syntax>> {
    for clause in operands(form)? {
        let [requirement, forms @ ..] = list_of(clause)? else { return Err(malformed(clause)) };
        if it.is_met(requirement)? {
            return Ok(forms.to_vec());
        }
    }
    Ok(Vec::new())
}

impl Expander<'_> {
    fn is_met(&mut self, requirement: &Syntax) -> Result<bool> {
        if let Some(feature) = requirement.ident() {
            return Ok(feature.name() == "else" || features().any(|it| it == feature.name()));
        }
        self.descend(requirement, |this| match (requirement.keyword(), operands(requirement)?) {
            ("and", parts) => {
                parts.iter().try_fold(true, |met, part| Ok(met && this.is_met(part)?))
            }
            ("or", parts) => {
                parts.iter().try_fold(false, |met, part| Ok(met || this.is_met(part)?))
            }
            ("not", [part]) => Ok(!this.is_met(part)?),
            ("library", [name]) => this.has_library(name),
            _ => Err(malformed(requirement)),
        })
    }
}
