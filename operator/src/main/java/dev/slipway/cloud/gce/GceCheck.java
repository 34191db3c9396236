package dev.slipway.cloud.gce;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.GceSpec;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What Compute Engine would refuse in a class, found without asking it. */
final class GceCheck {
    private static final int MOST_METADATA_BYTES = 128 * 1024;

    private final List<Problem> problems = new ArrayList<>();

    private GceCheck() {}

    static List<Problem> problems(NodeClassSpec spec) {
        GceSpec gce = spec.gce();
        if (gce == null) {
            return List.of();
        }
        GceCheck check = new GceCheck();
        check.expectEach(
                "spec.gce.zones",
                gce.zones(),
                gce.region() + "-[a-z0-9]+",
                "a zone of " + gce.region() + ", such as " + gce.region() + "-b");
        check.expectEach(
                "spec.gce.networkTags",
                gce.networkTags(),
                GceSpec.NAME,
                "at most 63 lower-case letters, digits and dashes, starting with a letter");
        check.expectEach(
                "spec.instanceTypes", spec.instanceTypes(), GceSpec.NAME, "a machine type, such as n2-standard-2");
        if (gce.serviceAccount() != null) {
            check.expectEach(
                    "spec.gce.serviceAccount.scopes",
                    gce.serviceAccount().scopes(),
                    "https://\\S+",
                    "a scope's URL, such as " + GceCredentials.CLOUD_PLATFORM);
        }
        GceSpec.ShieldedVm shielded = gce.shieldedVM();
        if (shielded != null
                && Boolean.FALSE.equals(shielded.virtualTPM())
                && Boolean.TRUE.equals(shielded.integrityMonitoring())) {
            check.refuse("spec.gce.shieldedVM.integrityMonitoring", "needs virtualTPM; turn that on, or this off");
        }
        for (DiskPlan disk : DiskPlan.of(spec)) {
            if (disk.type() != null
                    && (!disk.type().matches(GceSpec.NAME) || disk.type().equals("local-ssd"))) {
                check.refuse(
                        disk.field() + ".type",
                        "'" + disk.type()
                                + "' must be a persistent disk type, such as pd-balanced or hyperdisk-balanced");
            }
        }
        check.metadata(gce.metadata());
        check.labels(spec.tags());
        return List.copyOf(check.problems);
    }

    private void refuse(String field, String message) {
        problems.add(new Problem(field, message));
    }

    private void expectEach(String field, List<String> values, String form, String wanted) {
        for (int i = 0; i < values.size(); i++) {
            if (!values.get(i).matches(form)) {
                refuse(field + "[" + i + "]", "'" + values.get(i) + "' must be " + wanted);
            }
        }
    }

    private void metadata(Map<String, String> metadata) {
        for (String key : metadata.keySet()) {
            if (!key.matches("[\\w-]{1,127}")) {
                refuse(
                        "spec.gce.metadata[" + key + "]",
                        "the key must be 1 to 127 letters, digits, dashes and underscores");
            } else if (key.equals(InsertRequests.USER_DATA) || key.equals(InsertRequests.USER_DATA_ENCODING)) {
                refuse("spec.gce.metadata[" + key + "]", "Slipway sets this key; use spec.files and spec.scripts");
            }
        }
        if (String.join("", metadata.values()).getBytes(UTF_8).length > MOST_METADATA_BYTES) {
            refuse(
                    "spec.gce.metadata",
                    "must be at most 128 KiB in all, to leave room for the user data; use spec.files");
        }
    }

    private void labels(Map<String, String> tags) {
        if (tags.size() > Labels.MOST_OF_USERS) {
            refuse(
                    "spec.tags",
                    "has %d tags; keep at most %d, since GCE allows 64 labels and Slipway may need the rest"
                            .formatted(tags.size(), Labels.MOST_OF_USERS));
        }
        tags.forEach((key, value) -> {
            String field = "spec.tags[" + key + "]";
            if (!key.matches("[\\p{Ll}\\p{Lo}][\\p{Ll}\\p{Lo}\\p{N}_-]{0,62}")) {
                refuse(
                        field,
                        "a GCE label's key must be 1 to 63 lower-case letters, digits, dashes and underscores, starting with a letter");
            } else if (key.startsWith(Labels.PREFIX)) {
                refuse(field, "keys that start with " + Labels.PREFIX + " are reserved; use another key");
            } else if (!value.matches("[\\p{Ll}\\p{Lo}\\p{N}_-]{0,63}")) {
                refuse(
                        field,
                        "a GCE label's value must be at most 63 lower-case letters, digits, dashes and underscores");
            }
        });
    }
}
