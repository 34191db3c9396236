package dev.slipway.lab.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.slipway.lab.aws.Catalog;
import dev.slipway.lab.core.Cloud;
import dev.slipway.lab.core.Instance;
import dev.slipway.lab.core.State;
import dev.slipway.lab.fault.CallGate;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import dev.slipway.lab.fault.Faults;
import dev.slipway.lab.http.Reply;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Serves /lab/. It shows the truth: no fault hides anything here, and its requests are not counted as calls. */
public final class AdminApi implements HttpHandler {
    public static final String PREFIX = "/lab/";
    private static final ObjectMapper JSON = new ObjectMapper();
    private final Cloud cloud;
    private final Faults faults;
    private final CallGate gate;
    private final Catalog catalog;
    private final Set<String> actions;

    public AdminApi(Cloud cloud, Faults faults, CallGate gate, Catalog catalog, Set<String> actions) {
        this.cloud = cloud;
        this.faults = faults;
        this.gate = gate;
        this.catalog = catalog;
        this.actions = actions;
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        Reply reply;
        try {
            reply = Reply.of(200, "application/json", JSON.writeValueAsString(route(exchange)));
        } catch (NoSuchElementException e) {
            reply = Reply.text(404, String.valueOf(e.getMessage()));
        } catch (IllegalArgumentException | JsonProcessingException e) {
            reply = Reply.text(400, String.valueOf(e.getMessage()));
        }
        reply.send(exchange);
    }

    private Object route(HttpExchange exchange) throws IOException {
        String[] path =
                exchange.getRequestURI().getPath().substring(PREFIX.length()).split("/", 2);
        String name = path.length == 2 ? path[1] : "";
        String route = exchange.getRequestMethod() + " " + path[0];
        return switch (route) {
            case "GET healthz" -> "ok";
            case "GET instances" ->
                byAge().filter(AdminApi::exists).map(InstanceSummary::of).toList();
            case "GET details" ->
                (name.isEmpty() ? byAge() : named(name)).map(InstanceDetail::of).toList();
            case "GET leftovers" ->
                byAge().filter(instance -> !exists(instance))
                        .flatMap(instance -> instance.volumes().stream())
                        .toList();
            case "GET balancers" ->
                cloud.balancers().stream().map(BalancerSummary::of).toList();
            case "POST tag" -> tag(name, new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            case "GET calls" -> gate.counts();
            case "GET arrivals" -> gate.arrivals();
            case "GET console" ->
                new String(
                        cloud.console(
                                named(name).reduce((older, newer) -> newer).orElseThrow(() -> noInstance(name))),
                        UTF_8);
            case "POST kill" -> each(name, cloud::kill);
            case "POST warn" -> each(name, cloud::warn);
            case "POST stop" -> each(name, cloud::stop);
            case "POST start" -> each(name, cloud::start);
            case "GET faults" -> faults.list();
            case "POST faults" -> inject(JSON.readValue(exchange.getRequestBody(), Fault.class));
            case "DELETE faults" -> clear(name);
            case "GET held" -> gate.held();
            case "POST release" -> gate.release(true);
            case "POST drop" -> gate.release(false);
            case "POST images" -> publish(JSON.readValue(exchange.getRequestBody(), NewImage.class));
            default -> throw new NoSuchElementException("the admin API has no " + route);
        };
    }

    private String tag(String address, String installation) {
        cloud.balancers().stream()
                .filter(balancer -> balancer.address().equals(address))
                .findFirst()
                .orElseThrow(() -> new NoSuchElementException("no load balancer has the address " + address))
                .tagFor(installation.isEmpty() ? null : installation);
        return installation;
    }

    private FaultStatus inject(Fault fault) {
        String action = fault.action();
        if (action != null && !actions.contains(action)) {
            throw new IllegalArgumentException("no action is called " + action + "; use one of " + actions);
        }
        return cloud.inject(fault);
    }

    private List<FaultStatus> clear(String which) {
        if (which.isEmpty() || which.matches("\\d+")) {
            cloud.clearFaults(fault -> which.isEmpty() || which.equals(Integer.toString(fault.id())));
        } else {
            FaultKind kind = FaultKind.named(which);
            cloud.clearFaults(fault -> fault.fault().kind() == kind);
        }
        gate.releaseCleared();
        return faults.list();
    }

    private String publish(NewImage image) {
        if (image.name() == null || image.architecture() == null || image.software() == null) {
            throw new IllegalArgumentException("an image needs a name, an architecture and its software");
        }
        return catalog.publish(image.name(), image.architecture(), image.software(), image.parameter());
    }

    private List<InstanceSummary> each(String name, Consumer<Instance> action) {
        List<Instance> instances = named(name).filter(AdminApi::exists).toList();
        if (instances.isEmpty()) {
            throw noInstance(name);
        }
        instances.forEach(action);
        return instances.stream().map(InstanceSummary::of).toList();
    }

    private Stream<Instance> named(String name) {
        return byAge().filter(instance -> !name.isEmpty()
                && (instance.machine().equals(name) || instance.id().equals(name)));
    }

    private Stream<Instance> byAge() {
        return cloud.instances().sorted(Comparator.comparing(Instance::launchedAt));
    }

    private static boolean exists(Instance instance) {
        return instance.state() != State.TERMINATED;
    }

    private static NoSuchElementException noInstance(String name) {
        return new NoSuchElementException(
                "the machine " + name + " has no instance; `cloud instances` lists those that have");
    }
}
