/** Pure decisions about a machine's Node: who may join, what the Node carries, how it is, and how it is drained. */
@NullMarked
package dev.slipway.node;

import org.jspecify.annotations.NullMarked;
