/** The commands that read files, and touch no cluster, cloud or credentials. */
@NullMarked
package dev.slipway.cli.offline;

import org.jspecify.annotations.NullMarked;
