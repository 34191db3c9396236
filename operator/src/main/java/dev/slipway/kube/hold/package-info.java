/** The hold, which keeps the operator from acting in a namespace while its objects change hands. */
@NullMarked
package dev.slipway.kube.hold;

import org.jspecify.annotations.NullMarked;
