//! Ops on matrices, masks, views and parallel loops, each in a piece of text that takes and gives plain values.
//!
//! | In the text | Stands for |
//! |---|---|
//! | `$T` | the element type |
//! | `$a`, `$b` | values of `vector<8x$T>` |
//! | `$c` | a value of `vector<4x$T>` |
//! | `$s` | a value of `$T` |
//! | `$m` | a value of `vector<4xi1>` |
//! | `$i`, `$j` | indices below 5 |
//! | `$kind` | a reduction of integers |
//! | `%_` | the start of a name of the snippet's own |
//! | `$r` | the result |

use super::{Generator, REDUCTIONS};
use crate::types::I1;
use crate::writer::Value;

struct Snippet {
    /// Those of the result.
    lanes: usize,
    text: &'static str,
}

const fn gives(lanes: usize, text: &'static str) -> Snippet {
    Snippet { lanes, text }
}

/// These only move values, so they take any type.
const MOVES: &[Snippet] = &[
    gives(
        8,
        "%_a = vector.shape_cast $a : vector<8x$T> to vector<2x4x$T>
         %_t = vector.transpose %_a, [1, 0] : vector<2x4x$T> to vector<4x2x$T>
         $r = vector.shape_cast %_t : vector<4x2x$T> to vector<8x$T>",
    ),
    gives(
        8,
        "%_even, %_odd = vector.deinterleave $a : vector<8x$T> -> vector<4x$T>
         %_some = arith.select $m, %_odd, $c : vector<4xi1>, vector<4x$T>
         $r = vector.interleave %_some, %_even : vector<4x$T> -> vector<8x$T>",
    ),
    gives(
        8,
        "%_a = vector.shape_cast $a : vector<8x$T> to vector<2x4x$T>
         %_b = vector.shape_cast $b : vector<8x$T> to vector<2x4x$T>
         %_part = vector.extract_strided_slice %_a {offsets = [0, 2], sizes = [2, 2], strides = [1, 1]}
           : vector<2x4x$T> to vector<2x2x$T>
         %_all = vector.insert_strided_slice %_part, %_b {offsets = [0, 1], strides = [1, 1]}
           : vector<2x2x$T> into vector<2x4x$T>
         $r = vector.shape_cast %_all : vector<2x4x$T> to vector<8x$T>",
    ),
    gives(
        8,
        "%_mask = vector.create_mask $i, $j : vector<2x4xi1>
         %_flat = vector.shape_cast %_mask : vector<2x4xi1> to vector<8xi1>
         $r = arith.select %_flat, $a, $b : vector<8xi1>, vector<8x$T>",
    ),
    gives(
        4,
        "%_mask = vector.constant_mask [3] : vector<4xi1>
         %_p:4 = vector.to_elements $c : vector<4x$T>
         %_new = vector.from_elements %_p#2, $s, %_p#0, %_p#3 : vector<4x$T>
         $r = arith.select %_mask, %_new, $c : vector<4xi1>, vector<4x$T>",
    ),
    gives(
        0,
        "%_n = affine.linearize_index [$i, $j] by (5, 5) : index
         %_p:3 = affine.delinearize_index %_n into (4, 2, 4) : index, index, index
         %_a = vector.shape_cast $a : vector<8x$T> to vector<2x4x$T>
         $r = vector.extract %_a[%_p#1, %_p#2] : $T from vector<2x4x$T>",
    ),
];

/// These take integers, since they may combine in any order.
const ARITHMETIC: &[Snippet] = &[
    gives(
        4,
        "%_a = vector.shape_cast $a : vector<8x$T> to vector<2x4x$T>
         %_b = vector.shape_cast $b : vector<8x$T> to vector<4x2x$T>
         %_c = vector.shape_cast $c : vector<4x$T> to vector<2x2x$T>
         %_d = vector.contract {
           indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (n, m)>],
           iterator_types = [\"parallel\", \"parallel\", \"reduction\"], kind = #vector.kind<$kind>}
           %_a, %_b, %_c : vector<2x4x$T>, vector<4x2x$T> into vector<2x2x$T>
         $r = vector.shape_cast %_d : vector<2x2x$T> to vector<4x$T>",
    ),
    gives(
        0,
        "%_mask = vector.create_mask $i : vector<8xi1>
         $r = vector.mask %_mask {
           vector.contract {
             indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
             iterator_types = [\"reduction\"]} $a, $b, $s : vector<8x$T>, vector<8x$T> into $T
         } : vector<8xi1> -> $T",
    ),
    gives(
        8,
        "%_two = vector.shuffle $b, $b [5, 2] : vector<8x$T>, vector<8x$T>
         %_a = vector.shape_cast $a : vector<8x$T> to vector<2x4x$T>
         %_d = vector.outerproduct %_two, $c, %_a {kind = #vector.kind<$kind>} : vector<2x$T>, vector<4x$T>
         $r = vector.shape_cast %_d : vector<2x4x$T> to vector<8x$T>",
    ),
    gives(
        4,
        "%_a = vector.shape_cast $a : vector<8x$T> to vector<2x4x$T>
         %_mask = vector.create_mask $i, $j : vector<2x4xi1>
         $r = vector.mask %_mask {
           vector.multi_reduction <$kind>, %_a, $c [0] : vector<2x4x$T> to vector<4x$T>
         } : vector<2x4xi1> -> vector<4x$T>",
    ),
    gives(
        0,
        "%_a = vector.shape_cast $a : vector<8x$T> to vector<2x2x2x$T>
         $r = vector.multi_reduction <$kind>, %_a, $s [0, 1, 2] : vector<2x2x2x$T> to $T",
    ),
    gives(
        0,
        "$r = vector.mask $m { vector.reduction <$kind>, $c, $s : vector<4x$T> into $T } : vector<4xi1> -> $T",
    ),
    gives(
        8,
        "%_a = vector.shape_cast $a : vector<8x$T> to vector<2x4x$T>
         %_d:2 = vector.scan <$kind>, %_a, $c {inclusive = false, reduction_dim = 0} : vector<2x4x$T>, vector<4x$T>
         $r = vector.shape_cast %_d#0 : vector<2x4x$T> to vector<8x$T>",
    ),
    gives(
        0,
        "$r = affine.parallel (%_x, %_y) = (0, 0) to (2, 4) step (1, 2) reduce (\"addi\") -> $T {
           %_n = affine.apply affine_map<(x, y) -> (x * 5 + y)>(%_x, %_y)
           %_one = vector.extract $a[%_n] : $T from vector<8x$T>
           affine.yield %_one : $T
         }",
    ),
];

/// These run between [`FILL`] and a read of all of `%_memory`, which gives the result.
const STORES: &[&str] = &[
    "vector.maskedstore %_memory[$i], $m, $c : memref<8x$T>, vector<4xi1>, vector<4x$T>",
    "vector.compressstore %_memory[$i], $m, $c : memref<8x$T>, vector<4xi1>, vector<4x$T>",
    "%_at = arith.constant dense<[3, 0, 2, 1]> : vector<4xi32>
     vector.scatter %_memory[$i][%_at], $m, $c : memref<8x$T>, vector<4xi32>, vector<4xi1>, vector<4x$T>",
    "%_v = vector.maskedload %_memory[$i], $m, $c : memref<8x$T>, vector<4xi1>, vector<4x$T> into vector<4x$T>
     vector.store %_v, %_memory[$j] : memref<8x$T>, vector<4x$T>",
    "%_v = vector.expandload %_memory[$i], $m, $c : memref<8x$T>, vector<4xi1>, vector<4x$T> into vector<4x$T>
     vector.store %_v, %_memory[$j] : memref<8x$T>, vector<4x$T>",
    "%_at = arith.constant dense<[1, 3, 1, 0]> : vector<4xindex>
     %_v = vector.gather %_memory[$i][%_at], $m, $c
       : memref<8x$T>, vector<4xindex>, vector<4xi1>, vector<4x$T> into vector<4x$T>
     vector.store %_v, %_memory[$j] : memref<8x$T>, vector<4x$T>",
    "%_v = vector.mask $m { vector.transfer_read %_memory[$i], $s : memref<8x$T>, vector<4x$T> }
       : vector<4xi1> -> vector<4x$T>
     %_mask = vector.create_mask $i : vector<8xi1>
     vector.transfer_write $b, %_memory[$j], %_mask : vector<8x$T>, memref<8x$T>
     vector.store %_v, %_memory[%_0] : memref<8x$T>, vector<4x$T>",
    "%_rows = memref.expand_shape %_memory [[0, 1]] output_shape [2, 4] : memref<8x$T> into memref<2x4x$T>
     scf.forall (%_x, %_y) in (2, $i) {
       %_one = vector.extract $c[%_y] : $T from vector<4x$T>
       memref.store %_one, %_rows[%_x, %_y] : memref<2x4x$T>
     }",
    "memref.alloca_scope {
       %_size = affine.min affine_map<()[n] -> (n + 1, 4)>()[$i]
       %_some = memref.alloca(%_size) : memref<?x$T>
       vector.transfer_write $c, %_some[%_0] : vector<4x$T>, memref<?x$T>
       %_v = vector.transfer_read %_some[%_0], $s : memref<?x$T>, vector<4x$T>
       vector.store %_v, %_memory[$j] : memref<8x$T>, vector<4x$T>
       cf.assert %always, \"holds\"
     }",
    "%_8 = arith.constant 8 : index
     %_bytes = memref.alloca() : memref<72xi8>
     %_view = memref.view %_bytes[%_8][] : memref<72xi8> to memref<8x$T>
     vector.store $b, %_view[%_0] : memref<8x$T>, vector<8x$T>
     %_v = vector.load %_view[$i] : memref<8x$T>, vector<4x$T>
     vector.store %_v, %_memory[$j] : memref<8x$T>, vector<4x$T>",
];

const FILL: &str = "%_0 = arith.constant 0 : index
     %_memory = memref.alloca() : memref<8x$T>
     vector.store $a, %_memory[%_0] : memref<8x$T>, vector<8x$T>";

const READ_BACK: &str = "$r = vector.load %_memory[%_0] : memref<8x$T>, vector<8x$T>";

impl Generator<'_> {
    pub(super) fn snippet(&mut self) -> Vec<Value> {
        let scalar = self.any_scalar();
        let (lanes, mut text) = match self.rng.u8(..3) {
            // See `read` for what lavapipe does to a load in such a loop.
            0 if !self.may_leave_loop => (8, [FILL, self.pick(STORES), READ_BACK].join("\n")),
            choice => {
                let table = if choice == 1 || scalar.is_float() {
                    MOVES
                } else {
                    ARITHMETIC
                };
                let snippet = &table[self.rng.usize(..table.len())];
                (snippet.lanes, snippet.text.to_string())
            }
        };

        let operands = [
            ("$a", scalar.lanes(8)),
            ("$b", scalar.lanes(8)),
            ("$c", scalar.lanes(4)),
            ("$s", scalar.lanes(0)),
            ("$m", I1.lanes(4)),
        ];
        for (name, ty) in operands {
            if text.contains(name) {
                text = text.replace(name, &self.value(ty).to_string());
            }
        }
        for name in ["$i", "$j"] {
            if text.contains(name) {
                text = text.replace(name, &self.position(5).to_string());
            }
        }
        let result = self.w.fresh(scalar.lanes(lanes));
        let prefix = format!("{result}_").replace('%', "%s");
        let text = text
            .replace("$T", scalar.name)
            .replace("$kind", self.pick(&REDUCTIONS))
            .replace("$r", &result.to_string())
            .replace("%_", &prefix);
        self.w.line(text);
        vec![result]
    }
}
