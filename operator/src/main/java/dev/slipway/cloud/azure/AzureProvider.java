package dev.slipway.cloud.azure;

import dev.slipway.api.Guest;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Problem;
import dev.slipway.cloud.CloudApi;
import dev.slipway.cloud.CloudCalls;
import dev.slipway.cloud.CloudProvider;
import dev.slipway.cloud.CloudSecret;
import dev.slipway.cloud.Connection;
import dev.slipway.cloud.GuestScripts;
import dev.slipway.cloud.RateLimits;
import dev.slipway.cloud.Site;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Azure. Nothing that this class uses before {@link #connect} may name a type of the SDK, which is slow to load. */
public final class AzureProvider implements CloudProvider {
    public static final String DEFAULT_METADATA_URL = "http://169.254.169.254";
    static final String NAME = "azure";

    private static final int CUSTOM_DATA_LIMIT = 65_535;
    private static final Pattern PROVIDER_ID = Pattern.compile(
            "(?i)azure:/+subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft\\.Compute/virtualMachines/([^/]+)");

    private final Guest guest;
    private final Map<String, String> environment;
    private final RateLimits limits;
    private final MeterRegistry meters;

    /**
     * @param environment the process's, which holds the operator's own identity
     * @param rateScale multiplies Azure's default request rates
     */
    public AzureProvider(String metadataUrl, Map<String, String> environment, double rateScale, MeterRegistry meters) {
        List<String> devices = IntStream.range(0, 16)
                .mapToObj(lun -> "/dev/disk/azure/scsi1/lun" + lun)
                .toList();
        this.guest = GuestScripts.guest(AzureProvider.class, CUSTOM_DATA_LIMIT, metadataUrl, devices);
        this.environment = environment;
        this.limits = new RateLimits(rateScale);
        this.meters = meters;
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Optional<Connection> connection(NodeClassSpec spec) {
        return Optional.ofNullable(spec.azure())
                .map(azure -> ResourceGroup.of(azure).connection());
    }

    @Override
    public List<Problem> check(NodeClassSpec spec) {
        return AzureCheck.problems(spec);
    }

    @Override
    public Guest guest(NodeClassSpec spec) {
        return guest;
    }

    @Override
    public Optional<String> instanceId(String providerId) {
        Matcher match = PROVIDER_ID.matcher(providerId);
        return match.matches() ? Optional.of(match.group(1)) : Optional.empty();
    }

    @Override
    public CloudApi connect(Connection connection, @Nullable CloudSecret secret) {
        CloudCalls calls = new CloudCalls(NAME, new AzureErrors(), limits, meters, secret);
        Access access = secret == null ? Access.ofOperator(environment) : Access.of(secret);
        ResourceGroup group = ResourceGroup.of(connection);
        calls.goTo(new Site(NAME, access.endpoint(), group.subscription(), connection.region()));
        return new AzureApi(new Arm(access, calls), group, InstantSource.system());
    }
}
