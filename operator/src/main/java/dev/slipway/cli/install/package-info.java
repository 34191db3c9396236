/** Installs the operator in a cluster that Slipway built, from the chart's objects as they are bundled in the jar. */
@NullMarked
package dev.slipway.cli.install;

import org.jspecify.annotations.NullMarked;
