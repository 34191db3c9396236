/** What can go wrong in the lab's cloud, and the gate that every call to it passes. Knows no cloud's protocol. */
@NullMarked
package dev.slipway.lab.fault;

import org.jspecify.annotations.NullMarked;
