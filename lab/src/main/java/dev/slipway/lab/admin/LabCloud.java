package dev.slipway.lab.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.slipway.lab.core.Volume;
import dev.slipway.lab.fault.Arrival;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultStatus;
import dev.slipway.lab.fault.HeldCall;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The client of the admin API. Wherever it takes a machine's name, an instance ID will do. A refusal is an
 * IllegalArgumentException with the cloud's reason.
 */
public final class LabCloud {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final TypeReference<List<InstanceSummary>> INSTANCES = new TypeReference<>() {};
    private static final TypeReference<List<FaultStatus>> FAULTS = new TypeReference<>() {};
    private static final TypeReference<List<HeldCall>> HELD = new TypeReference<>() {};
    private final HttpClient reads = newClient();
    private final URI url;

    public LabCloud(URI url) {
        this.url = url;
    }

    /** The instances that are not yet terminated, oldest first. */
    public List<InstanceSummary> instances() {
        return call("GET", "instances", "", "", INSTANCES);
    }

    public List<InstanceSummary> instances(String machine) {
        return instances().stream()
                .filter(instance ->
                        instance.machine().equals(machine) || instance.id().equals(machine))
                .toList();
    }

    /** Every instance ever launched, oldest first. */
    public List<InstanceDetail> details() {
        return details("");
    }

    /** Every instance ever launched for a machine, oldest first. */
    public List<InstanceDetail> details(String machine) {
        return call("GET", "details", machine, "", new TypeReference<List<InstanceDetail>>() {});
    }

    /** The volumes that outlived their instances. */
    public List<Volume> leftoverVolumes() {
        return call("GET", "leftovers", "", "", new TypeReference<List<Volume>>() {});
    }

    public List<BalancerSummary> balancers() {
        return call("GET", "balancers", "", "", new TypeReference<List<BalancerSummary>>() {});
    }

    /** Tags the load balancer at this address for an installation. An empty name gives it back to the lab's own. */
    public void tagBalancer(String address, String installation) {
        call("POST", "tag", address, installation, new TypeReference<String>() {});
    }

    /** Calls so far by action, refused ones included. */
    public Map<String, Long> calls() {
        return call("GET", "calls", "", "", new TypeReference<Map<String, Long>>() {});
    }

    /** The latest calls to AWS's APIs, the oldest first. */
    public List<Arrival> arrivals() {
        return call("GET", "arrivals", "", "", new TypeReference<List<Arrival>>() {});
    }

    public long calls(String action) {
        return calls().getOrDefault(action, 0L);
    }

    public String console(String machine) {
        return call("GET", "console", machine, "", new TypeReference<String>() {});
    }

    /** Starts the termination of the machine's instance, which its owner did not ask for. */
    public List<InstanceSummary> kill(String machine) {
        return call("POST", "kill", machine, "", INSTANCES);
    }

    /** Sends the cloud's notice that it will take the machine's instance away. */
    public List<InstanceSummary> warn(String machine) {
        return call("POST", "warn", machine, "", INSTANCES);
    }

    public List<InstanceSummary> stop(String machine) {
        return call("POST", "stop", machine, "", INSTANCES);
    }

    public List<InstanceSummary> start(String machine) {
        return call("POST", "start", machine, "", INSTANCES);
    }

    public FaultStatus inject(Fault fault) {
        return call("POST", "faults", "", JSON.valueToTree(fault).toString(), new TypeReference<FaultStatus>() {});
    }

    public List<FaultStatus> faults() {
        return call("GET", "faults", "", "", FAULTS);
    }

    /** How often a fault that is still in force has struck. */
    public int hits(FaultStatus fault) {
        return faults().stream()
                .filter(current -> current.id() == fault.id())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("fault " + fault.id() + " has been cleared"))
                .hits();
    }

    /** Ends every fault with its lasting effects, and releases the held calls. */
    public void clearFaults() {
        clearFaults("");
    }

    /** Ends the faults with this ID or of this kind, and returns those that remain. */
    public List<FaultStatus> clearFaults(String idOrKind) {
        return call("DELETE", "faults", idOrKind, "", FAULTS);
    }

    public void clear(FaultStatus fault) {
        clearFaults(Integer.toString(fault.id()));
    }

    public List<HeldCall> held() {
        return call("GET", "held", "", "", HELD);
    }

    /** Lets the held calls go on. Those held before their effect have it now, even if their caller is gone. */
    public List<HeldCall> release() {
        return call("POST", "release", "", "", HELD);
    }

    /** Drops the held calls' connections. Those held before their effect never have it. */
    public List<HeldCall> drop() {
        return call("POST", "drop", "", "", HELD);
    }

    /** Returns the new image's ID. */
    public String publish(NewImage image) {
        return call("POST", "images", "", JSON.valueToTree(image).toString(), new TypeReference<String>() {});
    }

    private <T> T call(String method, String resource, String name, String body, TypeReference<T> type) {
        HttpRequest request = HttpRequest.newBuilder(
                        url.resolve(AdminApi.PREFIX + resource + "/" + URLEncoder.encode(name, UTF_8)))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .timeout(Duration.ofMinutes(1))
                .build();
        // The server may be closing an idle connection just as it is reused, and only a read is then sent again.
        HttpClient http = method.equals("GET") ? reads : newClient();
        try {
            HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() != 200) {
                throw new IllegalArgumentException(response.body());
            }
            return JSON.readValue(response.body(), type);
        } catch (IOException e) {
            throw new UncheckedIOException("no answer from the lab's cloud at " + url + "; is the lab up?", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted", e);
        }
    }

    private static HttpClient newClient() {
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build();
    }
}
