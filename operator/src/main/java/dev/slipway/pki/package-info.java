/** Keys, certificates and digests. */
@NullMarked
package dev.slipway.pki;

import org.jspecify.annotations.NullMarked;
