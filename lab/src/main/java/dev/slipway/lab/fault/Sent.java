package dev.slipway.lab.fault;

import java.util.Map;

/**
 * A call as its client sent it.
 *
 * @param service such as {@code ec2}, {@code gce} or {@code azure}
 * @param query the URL's parameters
 */
public record Sent(String service, String action, Map<String, String> query, String body) {}
