/** Whether a NodeClass is usable, and the immutable revisions that machines are launched from. */
@NullMarked
package dev.slipway.nodeclass;

import org.jspecify.annotations.NullMarked;
