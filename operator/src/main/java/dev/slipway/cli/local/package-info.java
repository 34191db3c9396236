/** What the commands that run the controllers on the user's own computer share. */
@NullMarked
package dev.slipway.cli.local;

import org.jspecify.annotations.NullMarked;
