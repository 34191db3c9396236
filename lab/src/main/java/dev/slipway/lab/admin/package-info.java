/** The API under /lab/ through which people and tests look behind the cloud's faces, and its client. */
@NullMarked
package dev.slipway.lab.admin;

import org.jspecify.annotations.NullMarked;
