/** Snapshots in object storage: taking, verifying and pruning them. The bucket is the only record of what was done. */
@NullMarked
package dev.slipway.etcd.backup;

import org.jspecify.annotations.NullMarked;
