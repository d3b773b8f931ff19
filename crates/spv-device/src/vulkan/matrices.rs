//! The cooperative matrices that a device has.

use anyhow::Result;
use ash::khr;
use ash::vk::{self, ComponentTypeKHR as Component};
use spirv::CooperativeMatrixUse::*;

use super::{Adapter, Instance};
use crate::{Matrix, Support};

/// Whether each is a float, and its bits.
const COMPONENTS: [(Component, bool, u32); 7] = [
    (Component::FLOAT16, true, 16),
    (Component::FLOAT32, true, 32),
    (Component::FLOAT64, true, 64),
    (Component::SINT8, false, 8),
    (Component::UINT8, false, 8),
    (Component::SINT32, false, 32),
    (Component::UINT32, false, 32),
];

/// Adds them to `support`. The device must have the extension.
pub fn add(instance: &Instance, adapter: &Adapter, support: &mut Support) -> Result<()> {
    let functions = khr::cooperative_matrix::Instance::new(&instance.entry, &instance.raw);
    // SAFETY: the adapter belongs to the instance, and has the extension.
    let products =
        unsafe { functions.get_physical_device_cooperative_matrix_properties(adapter.raw) }?;
    for product in products
        .iter()
        .filter(|it| it.scope == vk::ScopeKHR::SUBGROUP)
    {
        let [m, n, k] = [product.m_size, product.n_size, product.k_size];
        let matrices = [
            (MatrixAKHR, product.a_type, m, k),
            (MatrixBKHR, product.b_type, k, n),
            (MatrixAccumulatorKHR, product.c_type, m, n),
            (MatrixAccumulatorKHR, product.result_type, m, n),
        ];
        support.matrices.extend(
            matrices
                .iter()
                .filter_map(|&(role, component, rows, columns)| {
                    let &(_, is_float, bits) = COMPONENTS.iter().find(|it| it.0 == component)?;
                    Some(Matrix {
                        role,
                        rows,
                        columns,
                        is_float,
                        bits,
                    })
                }),
        );
        let mixed = [
            Component::FLOAT16,
            Component::FLOAT16,
            Component::FLOAT32,
            Component::FLOAT32,
        ];
        if matrices.map(|it| it.1) == mixed && m == n && n == k {
            support.square_products.push(m);
        }
    }
    Ok(())
}
