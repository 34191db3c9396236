package dev.slipway.lab.gce;

import static dev.slipway.lab.gce.GceCatalog.PROJECT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.api.client.googleapis.json.GoogleJsonResponseException;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.compute.Compute;
import com.google.api.services.compute.model.Instance;
import com.google.api.services.compute.model.InstancesSetLabelsRequest;
import com.google.api.services.compute.model.Operation;
import dev.slipway.lab.TestCloud;
import dev.slipway.lab.contract.Driver;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The face refuses what Compute Engine refuses, as the SDK sees it. */
class GceFaceTest {
    private static final String ZONE = GceCatalog.ZONES.get(0);
    private static final String BODY = """
            {"name": "one", "machineType": "zones/europe-west1-b/machineTypes/e2-standard-2", "labels": {"team": "a"},
             "networkInterfaces": [{"subnetwork": "projects/slipway-lab/regions/europe-west1/subnetworks/nodes"}],
             "metadata": {"items": [{"key": "user-data", "value": "hello"}]}, "scheduling": {"automaticRestart": true},
             "disks": [{"boot": true, "initializeParams": {"diskSizeGb": "10",
                        "sourceImage": "projects/lab-images/global/images/family/lab-dead"}}]}
            """;

    @RegisterExtension
    final TestCloud lab = new TestCloud();

    private Compute compute;

    @BeforeEach
    void connect() throws IOException {
        compute = new TestProject(lab.url()).compute();
    }

    @Test
    void holdsAnInsertToTheLimits() {
        Map.of(
                        "\"one\"", "\"" + "a".repeat(64) + "\"",
                        "\"team\"", "\"Team\"",
                        "\"a\"", "\"a.b\"",
                        "e2-standard-2", "e9-huge",
                        "zones/europe-west1-b", "zones/europe-west1-c",
                        "subnetworks/nodes", "subnetworks/none",
                        "\"10\"", "\"9\"",
                        "\"automaticRestart\": true", "\"automaticRestart\": true, \"provisioningModel\": \"SPOT\"",
                        "\"boot\"", "\"bootable\"")
                .forEach((good, bad) -> assertRefused(
                        400, "invalid", () -> insert(BODY.replace(good, bad)).execute()));
        assertRefused(
                413,
                "fieldSizeTooLarge",
                () -> insert(BODY.replace("hello", "é".repeat(128 * 1024 + 1))).execute());
        assertRefused(
                400,
                "invalid",
                () -> insert(BODY).setRequestId(new UUID(0, 0).toString()).execute());
        assertThat(lab.admin.details()).isEmpty();
    }

    @Test
    void aRequestIdReplaysItsOperationForAWhileAndThenTheNameIsTaken() throws IOException {
        String id = UUID.randomUUID().toString();
        Operation first = insert(BODY).setRequestId(id).execute();
        assertThat(first.getStatus()).isEqualTo("RUNNING");
        assertThat(insert(BODY).setRequestId(id).execute().getName()).isEqualTo(first.getName());

        lab.skip(Duration.ofMinutes(11));

        assertRefused(409, "alreadyExists", () -> insert(BODY).setRequestId(id).execute());
    }

    @Test
    void aShortageShowsOnlyInTheOperation() throws IOException {
        lab.admin.inject(Fault.of(FaultKind.NO_CAPACITY));

        Operation begun = insert(BODY).execute();

        assertThat(begun.getError()).isNull();
        assertThat(finished(begun).getError().getErrors().get(0).getCode()).isEqualTo("ZONE_RESOURCE_POOL_EXHAUSTED");
    }

    @Test
    void labelsNeedTheFingerprintAndADiskWithoutAutoDeleteStays() throws IOException {
        finished(insert(BODY).execute());
        assertRefused(
                412,
                "conditionNotMet",
                () -> compute.instances()
                        .setLabels(PROJECT, ZONE, "one", new InstancesSetLabelsRequest().setLabels(Map.of("a", "b")))
                        .execute());
        assertRefused(
                400,
                "resourceInUseByAnotherResource",
                () -> compute.disks().delete(PROJECT, ZONE, "one").execute());

        finished(compute.instances().delete(PROJECT, ZONE, "one").execute());

        assertRefused(
                404,
                "notFound",
                () -> compute.instances().get(PROJECT, ZONE, "one").execute());
        assertThat(compute.disks().list(PROJECT, ZONE).execute().getItems()).hasSize(1);
    }

    @Test
    void listingsHonourMasksFiltersAndPageTokens() throws IOException {
        insert(BODY).execute();
        insert(BODY.replace("\"one\"", "\"two\"")).execute();

        var page = compute.instances()
                .list(PROJECT, ZONE)
                .setMaxResults(1L)
                .setFields("nextPageToken,items(name)")
                .execute();

        assertThat(page.getItems())
                .singleElement()
                .satisfies(item -> assertThat(item.keySet()).containsExactly("name"));
        assertThat(compute.instances()
                        .list(PROJECT, ZONE)
                        .setFilter("name eq \"on\"")
                        .execute()
                        .getItems())
                .isNull();
        assertRefused(
                400,
                "invalid",
                () -> compute.instances()
                        .list(PROJECT, ZONE)
                        .setFilter("name = one")
                        .setPageToken(page.getNextPageToken())
                        .execute());
        assertRefused(
                400,
                "invalid",
                () -> compute.instances()
                        .list(PROJECT, ZONE)
                        .setFilter("name eq one AND status = RUNNING")
                        .execute());
        assertRefused(
                400,
                "invalid",
                () -> compute.instances()
                        .list(PROJECT, ZONE)
                        .setMaxResults(501L)
                        .execute());
        assertRefused(
                403,
                "forbidden",
                () -> compute.instances().list("another-project", ZONE).execute());
    }

    @Test
    void metadataIsOnlyForInstancesThatSendTheHeader() throws IOException {
        insert(BODY).execute();
        String address = lab.admin.details().get(0).address();

        assertThat(metadata(address, "Metadata-Flavor: Google\r\n")).endsWith("/zones/" + ZONE);
        assertThat(metadata(address, "")).startsWith("HTTP/1.1 403");
        assertThat(metadata("127.0.0.1", "Metadata-Flavor: Google\r\n")).startsWith("HTTP/1.1 403");
    }

    private String metadata(String source, String header) throws IOException {
        try (var socket = new Socket(lab.url().getHost(), lab.url().getPort(), InetAddress.getByName(source), 0)) {
            socket.getOutputStream()
                    .write(("GET /computeMetadata/v1/instance/zone HTTP/1.0\r\n" + header + "\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private Compute.Instances.Insert insert(String body) throws IOException {
        return compute.instances()
                .insert(PROJECT, ZONE, GsonFactory.getDefaultInstance().fromString(body, Instance.class));
    }

    private Operation finished(Operation begun) {
        return Driver.soon()
                .until(
                        () -> compute.zoneOperations()
                                .get(PROJECT, ZONE, begun.getName())
                                .execute(),
                        operation -> operation.getStatus().equals("DONE"));
    }

    private static void assertRefused(int status, String reason, ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOfSatisfying(GoogleJsonResponseException.class, refused -> {
            assertThat(refused.getStatusCode()).isEqualTo(status);
            assertThat(refused.getDetails().getErrors().get(0).getReason()).isEqualTo(reason);
        });
    }
}
