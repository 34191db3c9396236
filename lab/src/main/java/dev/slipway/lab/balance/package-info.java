/** The data path of the lab's load balancers. */
@NullMarked
package dev.slipway.lab.balance;

import org.jspecify.annotations.NullMarked;
