package dev.slipway.nodeclass;

import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Problem;
import dev.slipway.bootstrap.Bootstrap;
import dev.slipway.bootstrap.Secrets;
import dev.slipway.cloud.CloudProvider;
import dev.slipway.cloud.Clouds;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What can be found wrong with a class without asking any cluster or cloud. */
public final class ClassChecks {
    private ClassChecks() {}

    /** @param spec with ConfigMap content inline */
    public static List<Problem> of(NodeClassSpec spec, Clouds clouds) {
        return of(spec, Secrets.PLACEHOLDERS, clouds);
    }

    static List<Problem> of(NodeClassSpec spec, Secrets secrets, Clouds clouds) {
        Optional<CloudProvider> provider = clouds.provider(spec);
        if (provider.isEmpty()) {
            return List.of(new Problem("spec", "set exactly one of aws, gce and azure"));
        }
        List<Problem> problems = new ArrayList<>(provider.get().check(spec));
        problems.addAll(Bootstrap.check(spec, secrets, provider.get().guest(spec)));
        return problems;
    }
}
