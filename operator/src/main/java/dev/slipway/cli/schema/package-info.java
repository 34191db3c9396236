/** Gives the API server's answer to a new object, from the CRDs that the build generates. */
@NullMarked
package dev.slipway.cli.schema;

import org.jspecify.annotations.NullMarked;
