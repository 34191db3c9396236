package dev.slipway.lab.gce;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.FormatMethod;
import com.google.errorprone.annotations.FormatString;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Carries out recorded {@code gcloud} commands in one of the lab's projects. It fails on a command or flag that it does not know. */
public final class GcloudCalls {
    private static final Set<String> SWITCHES = Set.of(
            "auto-allocate-nat-external-ips",
            "nat-all-subnet-ip-ranges",
            "uniform-bucket-level-access",
            "public-access-prevention");
    private static final String REGION = "regions/" + GceCatalog.REGION;

    private final TestProject lab;
    private final String project;
    private final Map<String, Set<String>> roles = new HashMap<>();
    private final Map<String, List<String>> lists = new HashMap<>();
    private final Set<String> created = new HashSet<>();

    private interface Flags {
        /** Returns a flag that the command must have, and marks it as known. */
        String take(String name);
    }

    public GcloudCalls(TestProject lab, String project) {
        this.lab = lab;
        this.project = project;
        lab.empty(project);
    }

    /** Returns what has been added to a service account's permissions, a bucket's members, a key file or {@code services}. */
    public List<String> of(String name) {
        return lists.getOrDefault(name, List.of());
    }

    public void run(List<String> arguments) {
        List<String> words = new ArrayList<>();
        Map<String, String> flags = new HashMap<>();
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String word = rest.next();
            if (word.startsWith("--")) {
                flags.put(word.substring(2), SWITCHES.contains(word.substring(2)) ? "true" : rest.next());
            } else {
                words.add(word);
            }
        }
        flags.remove("project", project);
        flags.remove("region", GceCatalog.REGION);
        String name = words.get(words.size() - 1);
        String command = String.join(" ", words.subList(0, words.size() - 1));
        Flags flag = key -> requireNonNull(flags.remove(key), () -> arguments + " needs --" + key);
        if (command.startsWith("services enable")) {
            words.forEach(word -> add("services", word));
        } else if (command.matches(
                "config (get|set .*)|auth application-default|projects describe|iam workload-identity-pools .*")) {
            flags.clear();
        } else if (command.startsWith("compute ")) {
            compute(command.substring("compute ".length()), name, flag, flags);
        } else {
            access(command, name, flag, flags);
        }
        assertThat(flags).as("unknown flags of %s", arguments).isEmpty();
    }

    private void compute(String command, String name, Flags flag, Map<String, String> flags) {
        switch (command) {
            case "networks create" -> {
                assertThat(flag.take("subnet-mode")).isEqualTo("custom");
                set("global/networks/" + name, "{}");
                set(
                        "global/routes/" + name,
                        "{network: %s, destRange: 0.0.0.0/0, nextHopGateway: ~/global/gateways/default-internet-gateway}",
                        network(name));
            }
            case "networks subnets create" ->
                set(
                        REGION + "/subnetworks/" + name,
                        "{network: %s, ipCidrRange: %s}",
                        network(flag.take("network")),
                        flag.take("range"));
            case "firewall-rules create" -> {
                String allowed = Stream.of(flag.take("allow").split(",", -1))
                        .map(entry -> entry.replaceFirst(":(.*)", ", ports: ['$1']"))
                        .collect(joining("}, {IPProtocol: ", "[{IPProtocol: ", "}]"));
                set(
                        "global/firewalls/" + name,
                        "{network: %s, allowed: %s, targetTags: [%s], %s}",
                        network(flag.take("network")),
                        allowed,
                        flag.take("target-tags"),
                        flags.containsKey("source-tags")
                                ? "sourceTags: [" + flag.take("source-tags") + "]"
                                : "sourceRanges: [" + flag.take("source-ranges") + "]");
            }
            case "routers create" -> set(REGION + "/routers/" + name, "network: %s", network(flag.take("network")));
            case "routers nats create" -> {
                Stream.of("auto-allocate-nat-external-ips", "nat-all-subnet-ip-ranges")
                        .forEach(flag::take);
                set(
                        existing(REGION + "/routers/" + flag.take("router")),
                        "nats: [{name: %s, sourceSubnetworkIpRangesToNat: ALL_SUBNETWORKS_ALL_IP_RANGES}]",
                        name);
            }
            case "health-checks create https" ->
                set(
                        REGION + "/healthChecks/" + name,
                        "httpsHealthCheck: {port: %s, requestPath: %s}",
                        flag.take("port"),
                        flag.take("request-path"));
            case "instance-groups unmanaged create" -> {
                String zone = "zones/" + flag.take("zone");
                set(zone + "/instanceGroups/" + name, "zone: ~/%s", zone);
            }
            case "backend-services create" -> {
                Stream.of("network", "connection-draining-timeout").forEach(flag::take);
                set(
                        REGION + "/backendServices/" + name,
                        "{protocol: %s, loadBalancingScheme: %s, healthChecks: [~/%s]}",
                        flag.take("protocol").toUpperCase(Locale.ROOT),
                        flag.take("load-balancing-scheme").toUpperCase(Locale.ROOT),
                        existing("regions/" + flag.take("health-checks-region") + "/healthChecks/"
                                + flag.take("health-checks")));
            }
            case "backend-services add-backend" -> {
                String service = existing(REGION + "/backendServices/" + name);
                add(
                        service,
                        "{group: ~/"
                                + existing("zones/" + flag.take("instance-group-zone") + "/instanceGroups/"
                                        + flag.take("instance-group"))
                                + "}");
                set(service, "backends: %s", of(service));
            }
            case "forwarding-rules create" -> {
                Stream.of("load-balancing-scheme", "network").forEach(flag::take);
                existing(REGION + "/subnetworks/" + flag.take("subnet"));
                set(
                        REGION + "/forwardingRules/" + name,
                        "{IPProtocol: TCP, IPAddress: %s, ports: ['%s'], backendService: ~/%s}",
                        flag.take("address"),
                        flag.take("ports"),
                        existing(REGION + "/backendServices/" + flag.take("backend-service")));
            }
            default -> throw new AssertionError("unknown command: gcloud compute " + command);
        }
    }

    private void access(String command, String name, Flags flag, Map<String, String> flags) {
        switch (command) {
            case "iam service-accounts create" -> {
                assertThat(name).hasSizeBetween(6, 30);
                set("serviceAccounts/" + name + "@" + project + ".iam.gserviceaccount.com", "users: []");
                lab.grantOnly(name, Set.of());
            }
            case "iam service-accounts keys create" -> add(name, account(flag.take("iam-account")));
            case "iam roles create" ->
                roles.put(
                        "projects/" + project + "/roles/" + name,
                        flags.containsKey("file")
                                ? TestProject.role(
                                        flag.take("file").replaceFirst("^deploy/gce/(\\w+)-role.yaml$", "$1"))
                                : Set.of(flag.take("permissions").split(",", -1)));
            case "projects add-iam-policy-binding" -> {
                // Once a policy has a condition, gcloud stops to ask unless it is told.
                flag.take(flags.containsKey("condition") ? "condition" : "condition-from-file");
                String account = account(flag.take("member"));
                permissions(flag.take("role")).forEach(permission -> add(account, permission));
                lab.grantOnly(account, Set.copyOf(of(account)));
            }
            case "iam service-accounts add-iam-policy-binding" -> {
                String member = flag.take("member");
                if (flag.take("role").equals("roles/iam.serviceAccountUser")) {
                    add(name, account(member));
                    set(existing("serviceAccounts/" + name), "users: %s", of(name));
                }
            }
            case "storage buckets create" -> {
                Stream.of("location", "uniform-bucket-level-access", "public-access-prevention")
                        .forEach(flag::take);
                created.add(name);
            }
            case "storage buckets add-iam-policy-binding" -> {
                String account = account(flag.take("member"));
                add(existing(name), account);
                permissions(flag.take("role")).forEach(permission -> add(account, permission));
                lab.grantOnly(account, Set.copyOf(of(account)));
            }
            default -> throw new AssertionError("unknown command: gcloud " + command);
        }
    }

    /** The lab does not know Google's own roles. */
    private Set<String> permissions(String role) {
        return role.startsWith("roles/") ? Set.of() : requireNonNull(roles.get(role), role);
    }

    private String account(String member) {
        String email = member.replaceFirst("^serviceAccount:", "");
        existing("serviceAccounts/" + email);
        return email.substring(0, email.indexOf('@'));
    }

    private String network(String name) {
        return "~/" + existing("global/networks/" + name);
    }

    private String existing(String path) {
        assertThat(created).contains(path);
        return path;
    }

    private void add(String list, String item) {
        lists.computeIfAbsent(list, unused -> new ArrayList<>()).add(item);
    }

    @FormatMethod
    private void set(String path, @FormatString String fields, Object... values) {
        created.add(path);
        lab.set("projects/" + project + "/" + path, fields.formatted(values));
    }
}
