/** {@code slipway move}, and the handing over of objects that the other commands share with it. */
@NullMarked
package dev.slipway.cli.move;

import org.jspecify.annotations.NullMarked;
