/** What to do next with an etcd cluster, and why: pure functions of a {@code Situation}, behind {@code ClusterPlanner}. */
@NullMarked
package dev.slipway.etcd.plan;

import org.jspecify.annotations.NullMarked;
