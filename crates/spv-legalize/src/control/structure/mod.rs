//! Turns a control-flow graph into nested loops and selections that control leaves only at their ends.
//!
//! [`structure`] takes any graph, irreducible ones too. In its result each reachable block appears exactly once,
//! and so does each of its edges; unreachable blocks are left out.
//!
//! # The selector
//! A jump that cannot be expressed by nesting (a break, an early return, a fall-through) writes its target to one
//! variable, `next`, and falls out of the enclosing constructs. What it must skip is guarded by
//! [`Statement::IfNext`]. `next` is always written before it is read, and is not mentioned at all for diamonds,
//! `while` loops and `do`-`while` loops.
//!
//! # For the caller
//! - A block without successors ends the function, but control still falls to the end of the tree, running no
//!   other block. Save its results at its [`Statement::Block`], and return them after the tree.
//! - A block may stand outside the construct that holds its dominator. A value that it uses must then be carried
//!   out of that construct, as a result or in a variable.
//!
//! # Limits
//! The tree is at most `MAX_DEPTH` constructs deep, so it is safe to walk recursively: long runs of early exits
//! become a flat list of guards, and very deep loop nests one loop that dispatches on `next`.
//! That bound also keeps the time near-linear.

mod loops;
mod place;
#[cfg(test)]
mod traces;

/// The value of `next` once the function has ended. It equals no block's id.
pub const END: u32 = u32::MAX;

/// Arms nested deeper than this hold only their edge; the blocks that they lead to follow under guards.
const MAX_BRANCH_DEPTH: usize = 16;

/// The loop at this depth takes in all the loops within it.
const MAX_LOOP_DEPTH: usize = 32;

/// No statement lies within more constructs than this: each branch and loop may come with a guard.
#[cfg(test)]
const MAX_DEPTH: usize = 2 * (MAX_BRANCH_DEPTH + 1 + MAX_LOOP_DEPTH);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// Runs a block, up to its terminator.
    Block(u32),
    /// Takes the edge with this index among the successors of `from`: assign the target's block arguments here,
    /// all at once.
    Edge { from: u32, successor: usize },
    /// Runs the arm of the successor that the terminator of `block` picks. It directly follows that block, which
    /// has at least two successors, and each arm starts with its [`Statement::Edge`].
    If {
        block: u32,
        arms: Vec<Vec<Statement>>,
    },
    /// `loop { before; if !condition { break }; after }`, the shape of `scf.while`.
    /// `after` is empty unless the condition is [`Condition::Takes`].
    Loop {
        /// The blocks that a round can start with.
        headers: Vec<u32>,
        before: Vec<Statement>,
        condition: Condition,
        after: Vec<Statement>,
    },
    /// Sets `next` to a block's id or to [`END`].
    SetNext(u32),
    /// Runs `body` if `next` is one of `targets`. There are several only at a loop with several entries.
    IfNext {
        targets: Vec<u32>,
        body: Vec<Statement>,
    },
}

/// When a [`Statement::Loop`] goes on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// The loop has no exit.
    Always,
    /// The terminator of `block`, which is the last statement of `before` and has two successors, picks this one.
    /// That edge starts `after`, and the other one follows the loop.
    Takes { block: u32, successor: usize },
    /// `next` is one of the loop's headers.
    NextIsHeader,
}

/// Structures the graph in which block `b` has the successors `successors[b]`.
///
/// # Panics
/// If `entry` or a successor is not an index into `successors`.
pub fn structure(entry: u32, successors: &[impl AsRef<[u32]>]) -> Vec<Statement> {
    let successors: Vec<&[u32]> = successors.iter().map(AsRef::as_ref).collect();
    place::place(&loops::Forest::new(entry, &successors))
}
