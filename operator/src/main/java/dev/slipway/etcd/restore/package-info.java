/** Starting an etcd cluster from a snapshot: an EtcdRestore, and {@code spec.initialSnapshot}. */
@NullMarked
package dev.slipway.etcd.restore;

import org.jspecify.annotations.NullMarked;
