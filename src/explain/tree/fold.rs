//! Making room among the records of a big search, without losing a count.
//!
//! A record is *open* if something may yet be added beneath it, or if it leads to one of the first
//! solutions. The shape of any other is final, so it can be counted and dropped.

use super::record::{Record, What};
use super::shape;
use crate::source::Span;

/// Up to so many branches of one choice keep a fold each, and so their labels.
const FEW: usize = 20;
/// A path keeps so many choices. Below them, those that are over leave only their counts.
const DEEPEST: usize = 50_000;

/// Folds `records`, but for those at the `wanted` indexes, which follow them to their new places.
pub fn fold(records: &mut Vec<Record>, wanted: Vec<&mut usize>) {
    let mut is_wanted = vec![false; records.len()];
    wanted.iter().for_each(|index| is_wanted[**index] = true);
    let (mut kept, mut is_open) = settle(records, &is_wanted);
    let closed = shape::unended(records, &kept).into_iter().filter(|&it| !is_open[it]);
    let leaves: Vec<_> = closed.map(|it| shape::leaf(records, it)).collect();
    records.extend(leaves);
    kept.resize(records.len(), true);
    is_open.resize(records.len(), false);
    shorten_paths(records, &mut kept, &is_open, &is_wanted);
    let moved = gather(records, &kept, &is_open);
    wanted.into_iter().for_each(|index| *index = moved[*index]);
}

/// Bypasses the captures that can no longer become branch points. Gives which records are left, and
/// which of those are open.
fn settle(records: &mut [Record], is_wanted: &[bool]) -> (Vec<bool>, Vec<bool>) {
    let (mut kept, mut is_open) = (shape::kept(records), is_wanted.to_vec());
    let mut is_undecided = vec![false; records.len()];
    for (index, record) in records.iter_mut().enumerate() {
        match &mut record.what {
            // What makes it a branch point may be about to go.
            What::Capture { values, .. } if kept[index] => *values = 2.max(*values),
            What::Capture { .. } => is_undecided[index] = is_wanted[index],
            What::Branch { .. } => is_undecided[index] = is_undecided[record.parent],
            What::Solution { is_kept } => is_open[index] = *is_kept,
            _ => {}
        }
        kept[index] |= is_undecided[index];
        is_open[index] |= is_undecided[index];
    }
    shape::bypass_the_rest(records, &kept);
    for (index, record) in records.iter().enumerate().rev() {
        is_open[record.parent] |= is_open[index];
    }
    (kept, is_open)
}

/// Bypasses the choices below `DEEPEST` that are over, and that just one open path goes through.
fn shorten_paths(records: &mut [Record], kept: &mut [bool], is_open: &[bool], is_wanted: &[bool]) {
    let (mut depths, mut open_parts) = (vec![0; records.len()], vec![0; records.len()]);
    for index in (1..records.len()).filter(|&it| kept[it] && is_open[it]) {
        let record = &records[index];
        depths[index] = depths[record.parent] + usize::from(record.is_branch());
        open_parts[record.parent] += usize::from(record.ends_branch());
    }
    for branch in (0..records.len()).filter(|&it| depths[it] > DEEPEST && records[it].is_branch()) {
        let point = records[branch].parent;
        if open_parts[point] == 1
            && open_parts[branch] > 0
            && !is_wanted[point]
            && !is_wanted[branch]
        {
            (kept[point], kept[branch]) = (false, false);
        }
    }
    shape::bypass_the_rest(records, kept);
}

/// Replaces the records that are not open with folds, and gives where each record has gone.
fn gather(records: &mut Vec<Record>, kept: &[bool], is_open: &[bool]) -> Vec<usize> {
    let parts = shape::count_parts(records, kept);
    // The fold that is the latest part of each record, if one is.
    let (mut moved, mut latest_fold) = (vec![0; records.len()], vec![None; records.len()]);
    for (index, record) in std::mem::take(records).into_iter().enumerate() {
        let (old_parent, parent) = (record.parent, moved[record.parent]);
        moved[index] = match (kept[index], is_open[index] || index == 0) {
            (false, _) => parent,
            (true, true) => {
                latest_fold[old_parent] = None;
                records.push(Record { parent, ..record });
                records.len() - 1
            }
            (true, false) if !is_open[old_parent] && old_parent != 0 => {
                records[parent].absorb(&record, false);
                parent
            }
            (true, false) => {
                let is_point = records[parent].is_point();
                let shared =
                    latest_fold[old_parent].filter(|_| parts[old_parent] > FEW || !is_point);
                let fold = shared.unwrap_or_else(|| {
                    records.push(Record::new(What::Fold(Box::default()), parent));
                    records.len() - 1
                });
                latest_fold[old_parent] = Some(fold);
                let has_label = is_point && shared.is_none();
                records[fold].text = if has_label { record.text.clone() } else { String::new() };
                records[fold].absorb(&record, true);
                fold
            }
        };
    }
    moved
}

impl Record {
    /// Counts `record` in this fold, as one of its branches if it `is_part`, or else as beneath one.
    fn absorb(&mut self, record: &Record, is_part: bool) {
        let What::Fold(fold) = &mut self.what else { unreachable!("only a fold takes records") };
        let mut branches = 1;
        let mut add_cuts = |site: &Span, count: u64| match fold.cuts.get_mut(site) {
            Some(total) => *total += count,
            None => _ = fold.cuts.insert(site.clone(), count),
        };
        match &record.what {
            What::Cut(cut) if cut.is_failure => {
                cut.shown().into_iter().for_each(|it| add_cuts(it, 1))
            }
            What::Fold(other) => {
                branches = other.branches;
                other.cuts.iter().for_each(|(it, &count)| add_cuts(it, count));
            }
            _ => {}
        }
        fold.counts += record.counts();
        fold.branches += if is_part { branches } else { 0 };
        fold.ends_branch |= is_part && record.ends_branch();
    }
}
