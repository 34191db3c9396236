package dev.slipway.machineset.revision;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.Formats;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.Risk;
import dev.slipway.api.RolloutSpec;
import dev.slipway.kube.MergePatch;
import java.io.ByteArrayInputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The newest CA certificate of a pool's cluster. A worker gets a copy at launch, and drops out of the cluster when that copy
 * expires. Revisions do not cover the certificate, so each Machine is annotated with the expiry of its own copy.
 */
public record NodeCa(Instant issued, Instant expiry) {
    public static final String ANNOTATION = "slipway.dev/ca-expiry";

    private static final Duration REPLACE_AHEAD = Duration.ofDays(30);
    private static final String RISK = "NodeCAExpiring";

    /** Empty when the text holds no certificate. */
    public static Optional<NodeCa> read(String pem) {
        try {
            return CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
                    .stream()
                    .map(X509Certificate.class::cast)
                    .map(certificate -> new NodeCa(
                            certificate.getNotBefore().toInstant(),
                            certificate.getNotAfter().toInstant()))
                    .max(Comparator.comparing(NodeCa::expiry));
        } catch (CertificateException e) {
            return Optional.empty();
        }
    }

    /** A Machine without the annotation has this certificate if it was created after the certificate was issued. */
    public void markIfKnown(Machine machine, MergePatch patch) {
        if (expiryOn(machine).isEmpty() && !machine.isMarkedForDeletion() && !predates(machine)) {
            patch.annotation(ANNOTATION, expiry.toString());
        }
    }

    public boolean isNewerThanCopyOn(Machine machine) {
        return expiryOn(machine).map(expiry::isAfter).orElseGet(() -> predates(machine));
    }

    public boolean replaces(Machine machine, RolloutSpec rollout, Instant now) {
        return expiryOn(machine)
                .filter(expiry::isAfter)
                .filter(held -> rollout.updatePolicy() == RolloutSpec.UpdatePolicy.AUTOMATIC || isNear(held, now))
                .isPresent();
    }

    public Optional<Risk> risk(List<Machine> machines, Instant now) {
        if (isNear(expiry, now) && !machines.isEmpty()) {
            return Optional.of(new Risk(
                    RISK,
                    "CANotRenewed",
                    "the cluster's CA certificate expires at " + expiry
                            + ", and the nodes will then stop working; renew it"));
        }
        return machines.stream()
                .flatMap(machine -> expiryOn(machine).stream())
                .min(Comparator.naturalOrder())
                .filter(held -> isNear(held, now))
                .map(held -> new Risk(
                        RISK,
                        "OldCAOnNodes",
                        "some nodes trust only a CA certificate that expires at " + held
                                + ", and must be replaced by then; see that nothing holds the rollout back"))
                .or(() -> machines.stream()
                        .filter(machine -> expiryOn(machine).isEmpty() && predates(machine))
                        .map(Names::of)
                        .min(Comparator.naturalOrder())
                        .map(name -> new Risk(
                                RISK,
                                "CAExpiryUnknown",
                                "Machine " + name + " is older than the cluster's CA certificate, and its own copy may"
                                        + " expire at any time; change spec.rollout.trigger to replace it")));
    }

    private boolean predates(Machine machine) {
        return machine.firstCreatedAt().isBefore(issued);
    }

    private static boolean isNear(Instant expiry, Instant now) {
        return now.plus(REPLACE_AHEAD).isAfter(expiry);
    }

    private static Optional<Instant> expiryOn(Machine machine) {
        return Formats.time(Names.annotation(machine, ANNOTATION));
    }
}
