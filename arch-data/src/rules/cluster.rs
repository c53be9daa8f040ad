//! Whether a cluster of blocks can launch.

use super::fault::Fault::*;
use super::hit::Hit;
use crate::model::PORTABLE_CLUSTER;
use crate::plan::{Case, Compiled, Key, Planned};
use crate::util::{same_dims, volume};

/// The rule: a written `cluster` must launch on every target, and a launcher must have one if its kernel needs it.
pub const fn fits(case: &Case<'_>) -> Option<Hit> {
    match on_targets(&case.planned) {
        None if case.usage.is_launcher => missing(&case.planned),
        hit => hit,
    }
}

/// Only for a launcher: other code can give the cluster in ways that the attribute does not see.
pub const fn missing(planned: &Planned<'_>) -> Option<Hit> {
    on_each_target!(planned.targets, |target| match target.compiled {
        _ if planned.spec.has(Key::Cluster) => None,
        Some(Compiled { needs_cluster: true, required_cluster: None, .. }) => Some(NeedsCluster {}),
        _ => None,
    })
}

pub const fn on_targets(planned: &Planned<'_>) -> Option<Hit> {
    let cluster = some!(planned.spec.dims(Key::Cluster));
    let blocks = volume(cluster);
    let is_too_large = blocks > PORTABLE_CLUSTER as u64 && !planned.spec.has(Key::NonPortableCluster);
    let hit = on_each_target!(planned.targets, |target| match target.compiled {
        _ if !target.cc.has_clusters() => Some(NoClusters { cc: target.cc }),
        Some(Compiled { required_cluster: Some(required), .. }) if !same_dims(cluster, required) => {
            Some(RequiredCluster { cluster, required })
        }
        Some(Compiled { max_cluster: Some(limit), .. }) if blocks > limit as u64 => {
            Some(ClusterBounds { blocks, limit })
        }
        _ => None,
    });
    if hit.is_none() && is_too_large {
        return Hit::everywhere(Some(ClusterTooLarge { blocks, limit: PORTABLE_CLUSTER }));
    }
    hit
}
