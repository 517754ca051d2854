//! From the records of a run to the nodes of its tree.
//!
//! A capture that is no branch point is left out, and what happened after it received its value
//! belongs to the branch in which it was made: the *owner*.

use super::record::{Record, What};
use super::{Counts, Kind, Node, Tree};
use crate::explain::outcome::Operand;
use crate::explain::words;
use crate::sorting::sort_by_key;
use crate::source::Span;
use rustc_hash::FxHashMap;

/// Whether each record is part of the tree. A capture is if it received a value twice, or if it was
/// jumped to and has such a capture beneath it.
pub fn kept(records: &[Record]) -> Vec<bool> {
    let (mut kept, mut is_above_one) = (vec![true; records.len()], vec![false; records.len()]);
    for (index, record) in records.iter().enumerate().rev() {
        if let What::Capture { values, was_jumped_to } = record.what {
            kept[index] = values > 1 || (was_jumped_to && is_above_one[index]);
            is_above_one[index] |= kept[index];
        }
        is_above_one[record.parent] |= is_above_one[index];
    }
    for (index, record) in records.iter().enumerate().filter(|(_, it)| it.is_branch()) {
        kept[index] = kept[record.parent];
    }
    kept
}

/// Gives each record its owner for a parent, and each branch the exit by which it was last left.
pub fn bypass_the_rest(records: &mut [Record], kept: &[bool]) {
    for index in 1..records.len() {
        let mut parent = records[index].parent;
        if !kept[parent] {
            parent = records[parent].parent;
        }
        records[index].parent = parent;
        if let Ok([own, owner]) = records.get_disjoint_mut([index, parent])
            && let (What::Branch { exit: later @ Some(_) }, What::Branch { exit }) =
                (&mut own.what, &mut owner.what)
            && !kept[index]
        {
            *exit = later.take();
        }
    }
}

/// How many of the `kept` records each record is the parent of.
pub fn count_parts(records: &[Record], kept: &[bool]) -> Vec<usize> {
    let mut parts = vec![0; records.len()];
    (1..records.len()).filter(|&it| kept[it]).for_each(|it| parts[records[it].parent] += 1);
    parts
}

/// The branches and collectors that no event ended.
pub fn unended(records: &[Record], kept: &[bool]) -> Vec<usize> {
    let mut has_ended = vec![false; records.len()];
    for (record, _) in records.iter().zip(kept).skip(1).filter(|(_, kept)| **kept) {
        has_ended[record.parent] |= record.ends_branch() || record.parent == 0;
    }
    let may_end =
        |index: usize| records[index].is_branch() || matches!(records[index].what, What::Collector);
    (0..records.len()).filter(|&it| kept[it] && !has_ended[it] && may_end(it)).collect()
}

/// The leaf of an `unended` record. A capture's branch ends by jumping away.
pub fn leaf(records: &[Record], index: usize) -> Record {
    let record = &records[index];
    let what = match (&record.what, &records[record.parent].what) {
        (What::Branch { exit: Some(exit) }, What::Capture { .. }) => What::Cut(exit.clone()),
        _ => What::Unfinished,
    };
    Record::new(what, index)
}

impl Record {
    pub fn is_branch(&self) -> bool {
        matches!(self.what, What::Branch { .. })
    }

    /// Whether its parts are branches.
    pub fn is_point(&self) -> bool {
        matches!(self.what, What::Choice { .. } | What::Capture { .. })
    }

    pub fn ends_branch(&self) -> bool {
        match &self.what {
            What::Fold(fold) => fold.ends_branch,
            what => !matches!(what, What::Collector),
        }
    }

    /// Its own, without those of the records beneath it.
    pub fn counts(&self) -> Counts {
        let leaf = Counts { leaves: 1, ..Counts::default() };
        match &self.what {
            What::Cut(cut) => Counts { failures: cut.is_failure.into(), ..leaf },
            What::Solution { .. } => Counts { solutions: 1, ..leaf },
            What::Unfinished => leaf,
            What::Fold(fold) => fold.counts,
            _ => Counts::default(),
        }
    }
}

#[derive(Default)]
struct Sites {
    spans: Vec<Span>,
    numbers: FxHashMap<Span, usize>,
}

impl Sites {
    fn number(&mut self, span: &Span) -> usize {
        *self.numbers.entry(span.clone()).or_insert_with(|| {
            self.spans.push(span.clone());
            self.spans.len() - 1
        })
    }
}

fn add_child(nodes: &mut Vec<Node>, parent: usize) -> usize {
    let child = nodes.len();
    nodes.push(Node::default());
    nodes[parent].children.push(child);
    child
}

/// The run ended in the branch `last.0`, if that is a capture's, and `last.1` is its leaf.
pub fn tree(mut records: Vec<Record>, last: (usize, What), error: Option<String>) -> Tree {
    let mut kept = kept(&records);
    bypass_the_rest(&mut records, &kept);
    let (mut open, is_empty) = (unended(&records, &kept), error.is_none());
    open.retain(|&it| it != 0 || !is_empty);
    // Its own branch may have gone on to captures that were jumped to.
    let ending = open.pop_if(|it| {
        last.0 > 0
            && *it >= last.0
            && matches!(records[records[*it].parent].what, What::Capture { .. })
    });
    let leaves: Vec<_> = open.iter().map(|&it| leaf(&records, it)).collect();
    records.extend(leaves.into_iter().chain(ending.map(|it| Record::new(last.1, it))));
    kept.resize(records.len(), true);

    let parts = count_parts(&records, &kept);
    let is_point: Vec<_> = records.iter().map(Record::is_point).collect();
    let root = Node { kind: Kind::Sequence, ..Node::default() };
    let (mut nodes, mut node_of, mut sites) =
        (vec![root], vec![0; records.len()], Sites::default());
    for (index, record) in records.into_iter().enumerate().skip(1).filter(|(it, _)| kept[*it]) {
        // A branch in which just one thing happened is drawn as that thing.
        let parent = node_of[record.parent];
        node_of[index] = match parts[record.parent] {
            _ if is_point[record.parent] => add_child(&mut nodes, parent),
            1 => parent,
            _ => {
                nodes[parent].kind = Kind::Sequence;
                add_child(&mut nodes, parent)
            }
        };
        fill(&mut nodes[node_of[index]], record, &mut sites);
    }

    let mut omitted = None;
    for index in (0..nodes.len()).rev() {
        let mut counts = nodes[index].counts;
        if nodes[index].kind == Kind::Folded {
            *omitted.get_or_insert_default() += counts;
        }
        nodes[index].children.iter().for_each(|&child| counts += nodes[child].counts);
        nodes[index].counts = counts;
    }
    Tree { nodes, sites: sites.spans, omitted, error }
}

/// Adds to `node` what `record` says of it.
fn fill(node: &mut Node, record: Record, sites: &mut Sites) {
    let site = record.site.as_ref().map(|span| sites.number(span));
    node.counts = record.counts();
    node.kind = match record.what {
        What::Branch { .. } => return node.label = record.text,
        What::Collector => return node.collector = node.collector.or(site),
        What::Choice { has_more } => {
            node.has_more = has_more;
            Kind::Choice
        }
        What::Capture { .. } => Kind::Choice,
        What::Solution { .. } => Kind::Solution,
        What::Unfinished => Kind::Unfinished,
        What::Cut(cut) => {
            node.site = cut.site.as_ref().map(|span| sites.number(span));
            node.caller = cut.caller.as_ref().map(|span| sites.number(span));
            if let Some((call, operands)) = &cut.operands {
                node.test = words::form(call);
                node.operands = operands.iter().map(Operand::text).collect();
            }
            return node.kind = if cut.is_failure { Kind::Failure } else { Kind::Backtrack };
        }
        What::Fold(fold) => {
            let mut cuts = Vec::from_iter(fold.cuts);
            sort_by_key(&mut cuts, |(span, count)| (span.range().start, *count));
            node.cuts = cuts.iter().map(|(span, count)| (sites.number(span), *count)).collect();
            node.label.push_str(&record.text);
            node.branches = fold.branches;
            return node.kind = Kind::Folded;
        }
    };
    (node.site, node.detail, node.name) = (site, record.text, record.name);
}
