package dev.slipway.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slipway.lab.admin.LabCloud;
import dev.slipway.lab.core.State;
import dev.slipway.lab.fault.Sent;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.ec2.Ec2Client;
import software.amazon.awssdk.services.ec2.model.RunInstancesRequest;
import software.amazon.awssdk.services.ec2.model.Tag;
import software.amazon.awssdk.services.ec2.model.TagSpecification;

/** A cloud on loopback for each test, with the real SDK pointed at it and its retries off. */
public final class TestCloud implements BeforeEachCallback, AfterEachCallback {
    public static final String NODE_IMAGE = "ami-0a000000000000001";
    public static final String SIMULATED_IMAGE = "ami-0a000000000000003";
    public static final String DEAD_IMAGE = "ami-0a000000000000004";
    public static final String SUBNET_A = "subnet-0a000000000000001";
    public static final String SUBNET_B = "subnet-0a000000000000002";

    private final String launcherScript;
    private volatile Duration skipped = Duration.ZERO;
    private LabServer server;
    public Path directory;
    public Ec2Client ec2;
    public LabCloud admin;

    public TestCloud() {
        this(null);
    }

    public TestCloud(String launcherScript) {
        this.launcherScript = launcherScript;
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        directory = Files.createTempDirectory("lab-cloud");
        Path launcher = null;
        if (launcherScript != null) {
            launcher = Files.writeString(directory.resolve("launcher"), launcherScript);
            assertThat(launcher.toFile().setExecutable(true)).isTrue();
        }
        var listen = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        var settings = new LabServer.Settings(
                listen, directory, directory.resolve("kubeconfig"), Duration.ofSeconds(1), launcher, null);
        server = new LabServer(settings, () -> Instant.now().plus(skipped));
        ec2 = client(Ec2Client.builder(), "AKIALAB").build();
        admin = new LabCloud(url());
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        ec2.close();
        server.close();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    /** The calls from now on. */
    public List<Sent> record() {
        List<Sent> calls = new CopyOnWriteArrayList<>();
        server.tap(calls::add);
        return calls;
    }

    public URI url() {
        return URI.create("http://127.0.0.1:" + server.port());
    }

    public <B extends AwsClientBuilder<B, ?>> B client(B builder, String accessKey) {
        return builder.endpointOverride(url())
                .region(Region.EU_WEST_1)
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(accessKey, "secret")))
                .overrideConfiguration(settings -> settings.retryStrategy(AwsRetryStrategy.doNotRetry()));
    }

    public void skip(Duration time) {
        skipped = skipped.plus(time);
    }

    public static RunInstancesRequest.Builder request(String machine) {
        return RunInstancesRequest.builder()
                .imageId(DEAD_IMAGE)
                .instanceType("m7i.large")
                .subnetId(SUBNET_A)
                .minCount(1)
                .maxCount(1)
                .clientToken(machine)
                .tagSpecifications(tagged(Map.of("slipway.dev/machine", machine)));
    }

    public static TagSpecification tagged(Map<String, String> tags) {
        return TagSpecification.builder()
                .resourceType("instance")
                .tags(tags.entrySet().stream()
                        .map(tag -> Tag.builder()
                                .key(tag.getKey())
                                .value(tag.getValue())
                                .build())
                        .toList())
                .build();
    }

    public String launch(String machine) {
        return launch(request(machine));
    }

    public String launch(RunInstancesRequest.Builder request) {
        return ec2.runInstances(request.build()).instances().get(0).instanceId();
    }

    public software.amazon.awssdk.services.ec2.model.Instance describe(String id) {
        return ec2.describeInstances(call -> call.instanceIds(id))
                .reservations()
                .get(0)
                .instances()
                .get(0);
    }

    public List<String> listed() {
        return ec2.describeInstances().reservations().stream()
                .flatMap(reservation -> reservation.instances().stream())
                .map(instance -> instance.instanceId())
                .toList();
    }

    public void terminate(String id) {
        ec2.terminateInstances(call -> call.instanceIds(id));
        awaitState(id, State.TERMINATED);
    }

    public void awaitState(String id, State state) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(
                        () -> assertThat(admin.details(id).get(0).state()).isEqualTo(state));
    }

    public static void assertRefused(int status, String code, Runnable call) {
        assertThatThrownBy(call::run).isInstanceOfSatisfying(AwsServiceException.class, error -> {
            assertThat(error.awsErrorDetails().errorCode()).isEqualTo(code);
            assertThat(error.statusCode()).isEqualTo(status);
            assertThat(error.requestId()).isNotBlank();
        });
    }

    /** A class's credentials Secret for the cloud at this address. */
    public static Map<String, String> awsSecret(URI url) {
        return Map.of(
                "AWS_ACCESS_KEY_ID", "AKIALAB", "AWS_SECRET_ACCESS_KEY", "secret", "AWS_ENDPOINT_URL", url.toString());
    }
}
