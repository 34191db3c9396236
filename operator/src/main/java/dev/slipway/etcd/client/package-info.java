/** etcd's API, behind a narrow interface. */
@NullMarked
package dev.slipway.etcd.client;

import org.jspecify.annotations.NullMarked;
