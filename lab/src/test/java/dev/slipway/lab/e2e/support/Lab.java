package dev.slipway.lab.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.admin.LabCloud;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultStatus;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.FieldValidateable;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.opentest4j.TestAbortedException;

/**
 * One test's share of the running lab. What the test makes through it is removed afterwards, newest first, and a Machine
 * that leaves anything behind fails the test. A failure comes with the Machines' status and the operators' logs.
 */
public final class Lab implements BeforeEachCallback, AfterEachCallback, TestExecutionExceptionHandler {
    public static final String REAL_IMAGE = "ami-0a000000000000001";
    public static final String STOCK_IMAGE = "ami-0a000000000000002";
    public static final String SIMULATED_IMAGE = "ami-0a000000000000003";
    public static final String DEAD_IMAGE = "ami-0a000000000000004";
    static final String SIMULATED_CLASS = "e2e-simulated";

    private static final Set<String> NAMESPACES_WITH_CLASS = new HashSet<>();

    private static final Semaphore HEAVY_TESTS =
            new Semaphore(2 * Runtime.getRuntime().availableProcessors(), true);

    private final String id = UUID.randomUUID().toString().substring(0, 6);
    private final Deque<Runnable> cleanups = new ArrayDeque<>();
    private final List<FaultStatus> faults = new ArrayList<>();
    private final List<Supplier<String>> evidence = new ArrayList<>();
    private RunningLab running;
    private URI ownCloudUrl;
    private LabCloud ownCloud;
    private int names;
    private boolean heavy;

    @Override
    public void beforeEach(ExtensionContext context) {
        running = RunningLab.get();
        if (!RunningLab.isBare()) {
            onFailure(() -> operator().logTail());
        }
    }

    public KubernetesClient kube() {
        assumeTrue(running.kube != null, "needs the lab's API server, which a bare lab lacks");
        return running.kube;
    }

    /** For many thousands of calls. The JDK's HTTP/2 client loses count of its streams under such a load, and then refuses all. */
    public KubernetesClient bulkKube() {
        Config config = RunningLab.adminConfig();
        config.setHttp2Disable(true);
        KubernetesClient client =
                new KubernetesClientBuilder().withConfig(config).build();
        afterwards(client::close);
        return client;
    }

    public LabCloud cloud() {
        return ownCloud == null ? running.cloud : ownCloud;
    }

    public URI cloudUrl() {
        return ownCloudUrl == null ? running.url("LAB_CLOUD_URL") : ownCloudUrl;
    }

    /** From now on this test, and the operators that it starts, use the cloud at this address. */
    void useCloud(URI url) {
        ownCloudUrl = url;
        ownCloud = new LabCloud(url);
    }

    public LabOperator operator() {
        return new LabOperator(this);
    }

    /** A value from {@code .lab/env}. */
    public String setting(String name) {
        return running.env.getProperty(name);
    }

    public void assumeRealInstances() {
        assumeTrue("real".equals(running.env.getProperty("LAB_MODE")), "needs real instances, which need root");
        awaitProcessorTime();
    }

    /** For a test that boots real instances or starts processes. Too many of those at once would all miss their deadlines. */
    public void awaitProcessorTime() {
        if (!heavy) {
            HEAVY_TESTS.acquireUninterruptibly();
            heavy = true;
        }
    }

    /** A name that nothing else in the lab has. */
    public String name(String stem) {
        return stem + "-" + id + "-" + (char) ('a' + names++);
    }

    /** A Machine that does not exist yet, so that faults can be set for it first. */
    public TestMachine machine() {
        return machineIn("default");
    }

    public TestMachine machineIn(String namespace) {
        return machineNamed(namespace, name("machine"));
    }

    /** For the rare test whose Machine must have a certain name. */
    public TestMachine machineNamed(String namespace, String name) {
        ensureSimulatedClass(namespace);
        return new TestMachine(this, namespace, name);
    }

    /** A MachineSet that does not exist yet. */
    public TestSet setIn(String namespace) {
        ensureSimulatedClass(namespace);
        return new TestSet(this, namespace, name("set"));
    }

    private void ensureSimulatedClass(String namespace) {
        synchronized (NAMESPACES_WITH_CLASS) {
            if (NAMESPACES_WITH_CLASS.add(namespace)) {
                kube().resource(resource(classManifest(namespace, SIMULATED_CLASS, "")))
                        .serverSideApply();
            }
        }
    }

    public TestMachine readyMachine() {
        return machine().create().awaitReady();
    }

    /** Creates the quickstart's class with the simulated image, and with these changes to its spec. */
    public HasMetadata nodeClass(String changes) {
        return create(classManifest("default", name("class"), changes));
    }

    public HasMetadata create(String yaml) {
        return create(Yaml.parse(yaml));
    }

    public HasMetadata create(ObjectNode manifest) {
        HasMetadata created = kube().resource(resource(manifest))
                .fieldValidation(FieldValidateable.Validation.STRICT)
                .create();
        afterwards(() -> kube().resource(created).withGracePeriod(0).delete());
        return created;
    }

    /** Sends a merge patch. */
    public void patch(HasMetadata object, String yaml) {
        kube().resource(object)
                .patch(PatchContext.of(PatchType.JSON_MERGE), Yaml.parse(yaml).toString());
    }

    public FaultStatus inject(Fault fault) {
        FaultStatus injected = cloud().inject(fault);
        faults.add(injected);
        return injected;
    }

    public void awaitHits(FaultStatus fault, int hits) {
        Waits.eventually(
                () -> assertThat(cloud().hits(fault)).as("hits of %s", fault).isGreaterThanOrEqualTo(hits));
    }

    public void afterwards(Runnable cleanup) {
        cleanups.push(cleanup);
    }

    public void onFailure(Supplier<String> description) {
        evidence.add(0, description);
    }

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        throw failure instanceof TestAbortedException ? failure : explained(failure);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        faults.forEach(fault -> cloud().clear(fault));
        List<AssertionError> failures = new ArrayList<>();
        while (!cleanups.isEmpty()) {
            try {
                cleanups.pop().run();
            } catch (RuntimeException | AssertionError e) {
                failures.add(explained(e));
            }
        }
        if (heavy) {
            HEAVY_TESTS.release();
        }
        if (!failures.isEmpty()) {
            failures.stream().skip(1).forEach(failures.get(0)::addSuppressed);
            throw failures.get(0);
        }
    }

    private AssertionError explained(Throwable failure) {
        StringBuilder text = new StringBuilder(failure.toString());
        for (Supplier<String> description : evidence) {
            try {
                text.append("\n--- ").append(description.get());
            } catch (RuntimeException e) {
                text.append("could not be read: ").append(e);
            }
        }
        return new AssertionError(text.toString(), failure);
    }

    HasMetadata resource(ObjectNode manifest) {
        return kube().getKubernetesSerialization().convertValue(manifest, GenericKubernetesResource.class);
    }

    private static ObjectNode classManifest(String namespace, String name, String changes) {
        ObjectNode manifest = Yaml.sample("quickstart/nodeclass.yaml");
        manifest.withObject("/metadata").put("namespace", namespace).put("name", name);
        manifest.withObject("/spec/aws/image").put("id", SIMULATED_IMAGE);
        Yaml.overlay(manifest.withObject("/spec"), Yaml.parse(changes));
        return manifest;
    }
}
