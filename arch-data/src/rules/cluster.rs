//! Whether a cluster of blocks can launch.

use super::fault::Fault::{self, *};
use crate::model::PORTABLE_CLUSTER;
use crate::plan::{Case, Compiled, Key, Planned};
use crate::util::{same_dims, volume};

/// The rule: a written `cluster` must launch on every target, and a launcher must have one if its kernel needs it.
pub const fn fits(case: &Case<'_>) -> Option<Fault> {
    match case.planned.cluster_fault() {
        None if case.usage.is_launcher => case.planned.missing_cluster(),
        fault => fault,
    }
}

impl Planned<'_> {
    /// Only for a launcher: other code can give the cluster in ways that the attribute does not see.
    pub const fn missing_cluster(&self) -> Option<Fault> {
        worst_fault!(self.targets, |target| match target.compiled {
            _ if self.spec.has(Key::Cluster) => None,
            Some(Compiled { needs_cluster: true, required_cluster: None, .. }) => Some(NeedsCluster {}),
            _ => None,
        })
    }

    pub const fn cluster_fault(&self) -> Option<Fault> {
        let cluster = some!(self.spec.dims(Key::Cluster));
        let (blocks, limit) = (volume(cluster), PORTABLE_CLUSTER);
        let fault = worst_fault!(self.targets, |target| match target.compiled {
            _ if !target.cc.has_clusters() => Some(NoClusters { cc: target.cc }),
            Some(Compiled { required_cluster: Some(required), .. }) if !same_dims(cluster, required) => {
                Some(RequiredCluster { cluster, required })
            }
            Some(Compiled { max_cluster: Some(limit), .. }) if blocks > limit as u64 => {
                Some(ClusterBounds { blocks, limit })
            }
            _ => None,
        });
        let is_too_large = blocks > limit as u64 && !self.spec.has(Key::NonPortableCluster);
        first!(fault, if is_too_large { Some(ClusterTooLarge { blocks, limit }) } else { None })
    }
}
