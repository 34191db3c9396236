package dev.slipway.lab.aws;

import dev.slipway.lab.http.Reply;

/** One AWS service's protocol. */
interface Service {
    /** Throws {@link AwsError} to refuse. */
    Reply perform(Caller caller, Query query, String requestId);

    Reply refuse(AwsError error, String requestId);

    AwsError throttled();
}
