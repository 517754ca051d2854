//! Record definitions, as small procedures that the compiler can inline.

use crate::expand::scope::Scope;
use crate::expand::{Expander, Syntax, malformed, name_of, operands, syntax_error};
use crate::fault::Result;
use crate::heap::Value;
use rustc_hash::{FxHashMap, FxHashSet};

#[allow(clippy::mutable_key_type, reason = "a name is hashed by its identity")]
pub fn define_record_type(it: &mut Expander, form: &Syntax, _: &Scope) -> Result<Syntax> {
    let [name, constructor, predicate, specs @ ..] = operands(form)? else {
        return Err(malformed(form));
    };
    let header = constructor.list().unwrap_or(std::slice::from_ref(constructor));
    let wanted = |part: &&Syntax| part.constant() != Some(Value::FALSE);
    let optional = header.iter().chain([predicate]).filter(wanted);
    optional.chain([name]).try_for_each(|part| name_of(part).map(drop))?;
    let specs: Vec<&[Syntax]> =
        specs.iter().map(|spec| spec.list().unwrap_or(std::slice::from_ref(spec))).collect();
    let mut fields: Vec<Syntax> = Vec::new();
    let mut named = FxHashSet::default();
    for spec in &specs {
        let Some(field) = spec.first().filter(|_| spec.len() <= 3) else {
            return Err(malformed(form));
        };
        spec.iter().try_for_each(|part| name_of(part).map(drop))?;
        if !named.insert(field.ident()) {
            return Err(syntax_error(field, "this field is named twice"));
        }
        fields.push(field.clone());
    }

    // The procedures' bodies have no span, so that their errors point at their callers.
    let nowhere = &Syntax::at(None);
    let list = |items: Vec<Syntax>| form.list_like(items);
    let [type_, record, value] = ["type", "record", "value"].map(|name| it.name(name, form));
    let description =
        [name.clone(), list(fields.clone())].map(|datum| it.form("quote", [datum], form));
    let new_type = it.form("%make-record-type", description, form);
    let mut definitions = vec![[type_.clone(), new_type], [name.clone(), type_.clone()]];

    if wanted(&constructor) {
        let header = match constructor.list() {
            Some(header) => header.to_vec(),
            None => [constructor].into_iter().chain(&fields).cloned().collect(),
        };
        let given = header.get(1..).ok_or_else(|| malformed(constructor))?;
        if let Some(stranger) = given.iter().find(|it| !named.contains(&it.ident())) {
            return Err(syntax_error(stranger, "this is not one of the record's fields"));
        }
        let given: FxHashMap<_, _> = given.iter().map(|it| (it.ident(), it)).collect();
        let initial = fields.iter().map(|field| {
            given.get(&field.ident()).map_or_else(|| form.literal(Value::FALSE), |&it| it.clone())
        });
        let body = it.form("%make-record", [type_.clone()].into_iter().chain(initial), nowhere);
        definitions.push([list(header), body]);
    }
    if wanted(&predicate) {
        let body = it.form("%record?", [value.clone(), type_.clone()], nowhere);
        definitions.push([list(vec![predicate.clone(), value.clone()]), body]);
    }
    for (index, spec) in specs.iter().enumerate() {
        let place = [record.clone(), type_.clone(), form.literal(index.into())];
        if let Some(accessor) = spec.get(1) {
            let body = it.form("%record-ref", place.clone(), nowhere);
            definitions.push([list(vec![accessor.clone(), record.clone()]), body]);
        }
        if let Some(modifier) = spec.get(2) {
            let body = it.form("%record-set!", place.into_iter().chain([value.clone()]), nowhere);
            definitions.push([list(vec![modifier.clone(), record.clone(), value.clone()]), body]);
        }
    }
    let definitions: Vec<_> =
        definitions.into_iter().map(|parts| it.form("define", parts, form)).collect();
    Ok(it.form("begin", definitions, form))
}

pub fn define_record(it: &mut Expander, form: &Syntax, _: &Scope) -> Result<Syntax> {
    let [name, fields @ ..] = operands(form)? else { return Err(malformed(form)) };
    let record = name_of(name)?.name();
    // The record's own name stays free for a variable.
    let type_ = it.name(record, form);
    let mut named = |text: String| form.name_like(it.host.heap(), &text);
    let mut parts = vec![type_, named(format!("make-{record}")), named(format!("{record}?"))];
    for field in fields {
        let accessor = format!("{record}-{}", name_of(field)?.name());
        let spec = vec![field.clone(), named(accessor.clone()), named(accessor + "-set!")];
        parts.push(form.list_like(spec));
    }
    Ok(it.form("define-record-type", parts, form))
}
