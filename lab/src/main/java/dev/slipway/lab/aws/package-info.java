/** The AWS face: EC2, STS, SSM and guest metadata, as their wire protocols have them. */
@NullMarked
package dev.slipway.lab.aws;

import org.jspecify.annotations.NullMarked;
