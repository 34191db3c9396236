/** etcd clusters on Machines: membership, PKI and care. */
@NullMarked
package dev.slipway.etcd;

import org.jspecify.annotations.NullMarked;
