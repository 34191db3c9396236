/** What the lab's HTTP handlers share, and the download mirror. */
@NullMarked
package dev.slipway.lab.http;

import org.jspecify.annotations.NullMarked;
