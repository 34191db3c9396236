package dev.slipway.lab.aws;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.lab.core.Instance;
import dev.slipway.lab.core.Placement;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who signed a request, and for what. The lab knows no secret keys, so it reads the signature's scope only. */
record Caller(String account, String region, String service) {
    private static final Pattern SIGNATURE = Pattern.compile(
            "AWS4-HMAC-SHA256 Credential=([^/]+)/\\d{8}/([^/]+)/([^/]+)/aws4_request, ?SignedHeaders=\\S+, ?Signature=[0-9a-f]{64}");

    static Optional<Caller> of(@Nullable String authorization) {
        Matcher scope = SIGNATURE.matcher(requireNonNullElse(authorization, ""));
        if (!scope.matches()) {
            return Optional.empty();
        }
        String account = scope.group(1).startsWith(Catalog.OTHER_ACCESS_KEY) ? Catalog.OTHER_ACCOUNT : Catalog.ACCOUNT;
        return Optional.of(new Caller(account, scope.group(2), scope.group(3)));
    }

    /** Every region but the lab's is empty. */
    <T> List<T> regional(List<T> resources) {
        return region.equals(Catalog.REGION) ? resources : List.of();
    }

    boolean owns(Instance instance) {
        Placement placement = instance.launch().placement();
        return placement.cloud().equals(Catalog.CLOUD)
                && placement.account().equals(account)
                && placement.region().equals(region);
    }
}
