package dev.slipway.cli;

import dev.slipway.target.Overrides;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The operator's flags, checked. */
record Settings(
        String installation,
        Set<String> namespaces,
        InetSocketAddress listen,
        @Nullable String leaderElectionNamespace,
        Overrides overrides,
        Providers providers,
        double cloudRateScale,
        @Nullable Duration deleteOrphansAfter,
        @Nullable String nodeName,
        boolean allowAutoApprovedTokens) {}
