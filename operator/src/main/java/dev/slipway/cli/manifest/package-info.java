/** Reads files as {@code kubectl apply} does, and remembers the line of every value. No message quotes a value. */
@NullMarked
package dev.slipway.cli.manifest;

import org.jspecify.annotations.NullMarked;
