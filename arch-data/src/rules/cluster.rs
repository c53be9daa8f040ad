//! Whether a cluster of blocks can launch.

use super::rule::{Details, Hit, Remedy};
use crate::model::cc::Cc;
use crate::model::limits::PORTABLE_CLUSTER;
use crate::plan::case::{Case, Token};
use crate::plan::compiled::Compiled;
use crate::plan::key::Key;
use crate::plan::planned::Planned;
use crate::util::dims::{same_dims, volume};
use crate::util::text::Dims;
use ClusterFault::*;

faults! {
    $ ClusterFault, cluster_faults;

    /// The target or device has no clusters.
    NoClusters {
        /// The target or device.
        cc: Cc,
    } => ("clusters need cc 9.0 or later, and cc ", cc, " has none");

    /// The cluster has more blocks than are portable, or than the device allows.
    ClusterTooLarge {
        /// The blocks of the cluster.
        blocks: u64,
        /// The most blocks that it can have.
        limit: u32,
    } => (
        "a cluster of ", blocks, " blocks is over the ",
        if limit == PORTABLE_CLUSTER { "portable" } else { "device's" }, " limit of ", limit
    );

    /// The kernel was compiled for one cluster, and this is another.
    RequiredCluster {
        /// The cluster asked for.
        cluster: [u32; 3],
        /// The cluster that the kernel requires.
        required: [u32; 3],
    } => ("the cluster is ", Dims(cluster), ", but the kernel requires ", Dims(required));

    /// The cluster has more blocks than the kernel's `__launch_bounds__` allow.
    ClusterBounds {
        /// The blocks of the cluster.
        blocks: u64,
        /// The most blocks that the kernel takes.
        limit: u32,
    } => ("a cluster of ", blocks, " blocks is over the kernel's `__launch_bounds__` of ", limit);

    /// The kernel was compiled to run in clusters of a size that the launch gives, and the launch gives none.
    NeedsCluster {} => ("the kernel must be launched in clusters, but the launch has no `cluster`");
}

impl ClusterFault {
    pub(crate) const fn details(&self) -> Details {
        match *self {
            NoClusters { cc } => Details::NONE.on(cc),
            ClusterTooLarge { .. } => {
                Details::NONE.remedy(Remedy::Add(Key::NonPortableCluster, "to let the device decide, add "))
            }
            RequiredCluster { required, .. } => Details::NONE.remedy(Remedy::Set(Key::Cluster, required)),
            ClusterBounds { limit, .. } => Details::NONE.remedy(Remedy::Set(Key::Cluster, [limit, 1, 1])),
            NeedsCluster {} => {
                Details::NONE.advice("write the blocks that work together as `cluster`, beside `block`")
            }
        }
    }
}

/// The rule: a written `cluster` must launch on every target, and a launcher must have one if its kernel needs it.
pub const fn fits(case: &Case<'_>) -> Option<Hit<ClusterFault>> {
    match on_targets(&case.planned) {
        _ if case.is_site() => None,
        None if case.usage.is_launcher => missing(&case.planned),
        hit => Hit::blame(hit, Token::Key(Key::Cluster)),
    }
}

/// Only for a launcher: other code can give the cluster in ways that the attribute does not see.
pub const fn missing(planned: &Planned<'_>) -> Option<Hit<ClusterFault>> {
    on_each_target!(planned.targets, |target| match target.compiled {
        Some(Compiled { needs_cluster: true, required_cluster: None, .. })
            if !planned.spec.has(Key::Cluster) =>
        {
            Some(NeedsCluster {})
        }
        _ => None,
    })
}

pub const fn on_targets(planned: &Planned<'_>) -> Option<Hit<ClusterFault>> {
    let cluster = some!(planned.spec.dims(Key::Cluster));
    let blocks = volume(cluster);
    let is_too_large = blocks > PORTABLE_CLUSTER as u64 && !planned.spec.has(Key::NonPortableCluster);
    first!(
        on_each_target!(planned.targets, |target| match or!(target.compiled, Compiled::EMPTY) {
            _ if !target.cc.has_clusters() => Some(NoClusters { cc: target.cc }),
            Compiled { required_cluster: Some(required), .. } if !same_dims(cluster, required) => {
                Some(RequiredCluster { cluster, required })
            }
            Compiled { max_cluster: Some(limit), .. } if blocks > limit as u64 =>
                Some(ClusterBounds { blocks, limit }),
            _ => None,
        }),
        Hit::everywhere(
            planned.targets,
            if is_too_large { Some(ClusterTooLarge { blocks, limit: PORTABLE_CLUSTER }) } else { None }
        ),
    )
}
