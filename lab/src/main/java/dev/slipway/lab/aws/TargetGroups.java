package dev.slipway.lab.aws;

import dev.slipway.lab.core.Balancer;
import dev.slipway.lab.core.Cloud;
import dev.slipway.lab.core.Instance;
import dev.slipway.lab.core.State;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.http.Reply;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Elastic Load Balancing, as far as the targets of groups that exist. */
record TargetGroups(Cloud cloud, Supplier<Account> account, InstantSource clock) implements Service {
    static final List<String> ACTIONS = List.of("DescribeTargetHealth", "RegisterTargets", "DeregisterTargets");

    private static final String NAMESPACE = "http://elasticloadbalancing.amazonaws.com/doc/2015-12-01/";
    private static final Duration REGISTRATION_TIME = Duration.ofMillis(500);
    private static final Duration DEREGISTRATION_DELAY = Duration.ofSeconds(3);
    /** Not the API server's, so that a caller which leaves the port out gets another target, as it may on AWS. */
    static final int GROUP_PORT = 443;

    private record Health(
            String state, @Nullable String reason, @Nullable String description) {}

    @Override
    public Reply perform(Caller caller, Query query, String requestId) {
        String action = query.get("Action").orElse("");
        if (!(ACTIONS.contains(action) || BalancerSettings.ACTIONS.contains(action))
                || !query.get("Version").equals(Optional.of("2015-12-01"))) {
            throw new AwsError("InvalidAction", "Could not find operation " + action);
        }
        String arn = BalancerSettings.groupOf(query);
        Balancer group = group(caller, arn);
        var xml = new Xml();
        Runnable result = switch (action) {
            case "RegisterTargets" -> () -> register(group, targets(caller, query));
            case "DeregisterTargets" ->
                () -> targets(caller, query).forEach(target -> group.drain(target, DEREGISTRATION_DELAY));
            case "DescribeTargetHealth" ->
                () -> xml.group(
                        "TargetHealthDescriptions", () -> group.members().forEach(member -> describe(xml, member)));
            default -> () -> new BalancerSettings(account.get(), arn, group.installation()).describe(action, xml);
        };
        return xml.result(action, NAMESPACE, requestId, result);
    }

    private Balancer group(Caller caller, String arn) {
        String prefix = "arn:aws:elasticloadbalancing:" + caller.region() + ":" + caller.account() + ":targetgroup/";
        if (!arn.matches(Pattern.quote(prefix) + "[\\w-]{1,32}/[0-9a-f]{16}")) {
            throw new AwsError("ValidationError", "'" + arn + "' is not a valid target group ARN");
        }
        return caller.regional(cloud.balancers(Catalog.CLOUD)).stream()
                .filter(group -> caller.account().equals(Catalog.ACCOUNT)
                        && arn.equals(prefix + group.name() + "/0a0000000000000" + group.number()))
                .findFirst()
                .orElseThrow(() -> new AwsError("TargetGroupNotFound", "Target groups '" + arn + "' not found"));
    }

    private List<Balancer.Target> targets(Caller caller, Query query) {
        List<Query> named = query.structures("Targets.member");
        if (named.isEmpty()) {
            throw new AwsError("ValidationError", "At least one target must be specified");
        }
        return named.stream()
                .map(target -> new Balancer.Target(
                        instance(caller, target.required("Id")),
                        target.number("Port").orElse(GROUP_PORT)))
                .toList();
    }

    private Instance instance(Caller caller, String id) {
        return cloud.find(id)
                .filter(instance -> caller.owns(instance) && !instance.suffers(FaultKind.LAG))
                .orElseThrow(() -> new AwsError("InvalidTarget", "The following instances do not exist: '" + id + "'"));
    }

    private static void register(Balancer group, List<Balancer.Target> targets) {
        for (Balancer.Target target : targets) {
            if (target.instance().state() != State.RUNNING) {
                throw new AwsError(
                        "InvalidTarget",
                        "The following targets are not in a running state and cannot be registered: '"
                                + target.instance().id() + "'");
            }
        }
        targets.forEach(group::add);
    }

    private void describe(Xml xml, Balancer.Member member) {
        Balancer.Target target = member.target();
        Health health = health(member);
        xml.group(
                "member",
                () -> xml.group(
                                "Target",
                                () -> xml.put("Id", target.instance().id()).put("Port", target.port()))
                        .put("HealthCheckPort", target.port())
                        .group(
                                "TargetHealth",
                                () -> xml.put("State", health.state())
                                        .put("Reason", health.reason())
                                        .put("Description", health.description())));
    }

    private Health health(Balancer.Member member) {
        if (member.endsAt() != null) {
            return new Health("draining", "Target.DeregistrationInProgress", "Target deregistration is in progress");
        } else if (member.target().instance().state() != State.RUNNING) {
            return new Health("unused", "Target.InvalidState", "Target is in the stopped state");
        } else if (clock.instant().isBefore(member.since().plus(REGISTRATION_TIME))) {
            return new Health("initial", "Elb.RegistrationInProgress", "Target registration is in progress");
        }
        return member.isHealthy()
                ? new Health("healthy", null, null)
                : new Health("unhealthy", "Target.FailedHealthChecks", "Health checks failed");
    }

    @Override
    public Reply refuse(AwsError error, String requestId) {
        return error.queryReply(NAMESPACE, requestId);
    }

    @Override
    public AwsError throttled() {
        return new AwsError("Throttling", "Rate exceeded");
    }
}
