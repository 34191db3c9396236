/** etcd clusters that something else runs. Slipway sends them nothing but reads. */
@NullMarked
package dev.slipway.etcd.external;

import org.jspecify.annotations.NullMarked;
