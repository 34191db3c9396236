package dev.slipway.cloud.incus;

import dev.slipway.api.GuestEnvironment;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Problem;
import dev.slipway.cloud.AbstractProvider;
import dev.slipway.cloud.Capabilities;
import dev.slipway.cloud.CloudApi;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.CloudException.Kind;
import dev.slipway.cloud.CloudSecret;
import dev.slipway.cloud.ConnectionConfig;
import dev.slipway.cloud.call.CloudCalls;
import dev.slipway.cloud.call.RateLimits;
import dev.slipway.cloud.incus.rest.IncusClient;
import dev.slipway.cloud.incus.rest.IncusErrors;
import dev.slipway.route.Route;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An Incus server or cluster. A project is an account, and a cluster's members are its zones. */
public final class IncusProvider extends AbstractProvider {
    static final String NAME = "incus";
    static final String REGION = "global";
    static final String PROJECT = "project";

    /** Incus sets no limit, but each listing carries every instance's user data twice. */
    private static final int USER_DATA_LIMIT = 64 * 1024;
    /** An instance asks a socket for its identity, so the host in this URL is never looked up. */
    private static final String SOCKET_URL = "http://localhost";

    private static final Pattern PROVIDER_ID = Pattern.compile("incus://[^/]+/(" + InstanceName.FORM + ")");
    private static final Capabilities CAPABILITIES = new Capabilities(true, true, false, false, false, Duration.ZERO);

    private final RateLimits limits;
    private final MeterRegistry meters;
    private final Route route;

    public IncusProvider(double rateScale, MeterRegistry meters) {
        this(rateScale, meters, Route.DIRECT);
    }

    public IncusProvider(double rateScale, MeterRegistry meters, Route route) {
        super(NAME, CAPABILITIES, PROVIDER_ID, USER_DATA_LIMIT, SOCKET_URL, InstanceName.DATA_DEVICES);
        this.limits = new RateLimits(rateScale);
        this.meters = meters;
        this.route = route;
    }

    @Override
    public Optional<ConnectionConfig> connectionConfig(NodeClassSpec spec) {
        return Optional.ofNullable(spec.incus())
                .map(incus -> new ConnectionConfig(NAME, REGION, Map.of(PROJECT, incus.projectOrDefault()), null));
    }

    @Override
    public List<Problem> check(NodeClassSpec spec) {
        return IncusSpecCheck.problems(spec);
    }

    @Override
    public GuestEnvironment guest(NodeClassSpec spec) {
        boolean container = spec.incus() != null && spec.incus().makesContainers();
        return container ? super.guest(spec).withKind(GuestEnvironment.Kind.CONTAINER) : super.guest(spec);
    }

    @Override
    public CloudApi connect(ConnectionConfig config, @Nullable CloudSecret secret) {
        if (secret == null) {
            throw new CloudException(
                    Kind.CREDENTIALS, "NoSecret", "spec.credentials.secretName: " + IncusSpecCheck.SECRET_NEEDED);
        }
        String project = config.scope().get(PROJECT);
        if (project == null) {
            throw new CloudException(Kind.CONFIGURATION, "NoProject", "the stored connection names no project");
        }
        var calls = new CloudCalls(NAME, new IncusErrors(), limits, meters, secret);
        return new IncusApi(new IncusClient(secret, project, calls, route));
    }
}
