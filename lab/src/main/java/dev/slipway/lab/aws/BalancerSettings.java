package dev.slipway.lab.aws;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Describes one target group, and the load balancer of the same name. */
record BalancerSettings(Account account, String group, Optional<String> installation) {
    static final List<String> ACTIONS = List.of(
            "DescribeTargetGroups",
            "DescribeTargetGroupAttributes",
            "DescribeTags",
            "DescribeLoadBalancers",
            "DescribeListeners");

    /** Returns the target group that a call is about. */
    static String groupOf(Query query) {
        return Stream.of(
                        "TargetGroupArn",
                        "TargetGroupArns.member.1",
                        "ResourceArns.member.1",
                        "LoadBalancerArn",
                        "LoadBalancerArns.member.1")
                .flatMap(parameter -> query.get(parameter).stream())
                .findFirst()
                .orElse("")
                .replace(":loadbalancer/net/", ":targetgroup/");
    }

    void describe(String action, Xml xml) {
        Account.TargetGroup settings = account.targetGroup();
        List<Account.Balancer> balancers = Stream.ofNullable(account.balancer()).toList();
        String balancerArn = group.replace(":targetgroup/", ":loadbalancer/net/");
        String name = group.split("/", -1)[1];
        switch (action) {
            case "DescribeTargetGroups" ->
                xml.members(
                        "TargetGroups",
                        List.of(group),
                        arn -> xml.put("TargetGroupArn", arn)
                                .put("TargetGroupName", name)
                                .put("Protocol", settings.protocol())
                                .put("Port", TargetGroups.GROUP_PORT)
                                .put("VpcId", Catalog.VPC)
                                .put("TargetType", settings.targetType())
                                .put("HealthCheckEnabled", true)
                                .put("HealthCheckProtocol", settings.healthProtocol())
                                .put("HealthCheckPort", settings.healthPort())
                                .put("HealthCheckPath", settings.healthPath())
                                .members("LoadBalancerArns", balancers.isEmpty() ? List.of() : List.of(balancerArn)));
            case "DescribeTargetGroupAttributes" -> pairs(xml, "Attributes", settings.attributes());
            case "DescribeTags" ->
                xml.members(
                        "TagDescriptions",
                        List.of(group),
                        arn -> pairs(
                                xml.put("ResourceArn", arn),
                                "Tags",
                                installation
                                        .map(owner -> Map.of("slipway.dev/installation", owner))
                                        .orElse(settings.tags())));
            case "DescribeLoadBalancers" ->
                xml.members(
                        "LoadBalancers",
                        balancers,
                        balancer -> xml.put("LoadBalancerArn", balancerArn)
                                .put("LoadBalancerName", name)
                                .put("DNSName", name + "-0123456789abcdef.elb." + Catalog.REGION + ".amazonaws.com")
                                .put("Type", "network")
                                .put("Scheme", balancer.scheme())
                                .put("VpcId", Catalog.VPC)
                                .members("SecurityGroups", balancer.groups())
                                .members(
                                        "AvailabilityZones",
                                        balancer.subnets(),
                                        subnet -> xml.put("SubnetId", subnet)
                                                .put(
                                                        "ZoneName",
                                                        requireNonNull(account.subnets()
                                                                        .get(subnet))
                                                                .zone())));
            default ->
                xml.members(
                        "Listeners",
                        balancers,
                        balancer -> xml.put(
                                        "ListenerArn",
                                        group.replace(":targetgroup/", ":listener/net/") + "/0a00000000000001")
                                .put("LoadBalancerArn", balancerArn)
                                .put("Port", balancer.port())
                                .put("Protocol", balancer.protocol())
                                .members(
                                        "DefaultActions",
                                        List.of(group),
                                        arn -> xml.put("Type", "forward").put("TargetGroupArn", arn)));
        }
    }

    private static void pairs(Xml xml, String name, Map<String, String> pairs) {
        xml.members(
                name, pairs.entrySet(), pair -> xml.put("Key", pair.getKey()).put("Value", pair.getValue()));
    }
}
