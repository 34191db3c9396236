/** The command line, and the wiring of the operator. */
@NullMarked
package dev.slipway.cli;

import org.jspecify.annotations.NullMarked;
