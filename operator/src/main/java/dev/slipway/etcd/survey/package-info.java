/** What a cluster's members say of themselves, whether Slipway runs them or only watches. */
@NullMarked
package dev.slipway.etcd.survey;

import org.jspecify.annotations.NullMarked;
