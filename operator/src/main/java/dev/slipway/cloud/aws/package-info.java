/** Amazon EC2. */
@NullMarked
package dev.slipway.cloud.aws;

import org.jspecify.annotations.NullMarked;
