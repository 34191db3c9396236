package dev.slipway;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleNameEndingWith;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final List<List<String>> LAYERS_FROM_THE_TOP = List.of(
            List.of("cli"),
            List.of("cluster"),
            List.of("etcd", "machineset"),
            List.of("machine"),
            List.of("nodeclass", "node", "handoff", "host"),
            List.of("target"),
            List.of("cloud", "bootstrap", "pki", "kube", "telemetry"),
            List.of("route"),
            List.of("api"));
    /** It lies just above api, so that every other package may use it. */
    private static final String ASYNC = "dev.slipway.kube.async";

    private static final String[] PURE = packages(Stream.of(
            "machine.plan",
            "machine.launch",
            "machine.register",
            "machine.run",
            "machine.delete",
            "node.drain",
            "machineset.plan",
            "etcd.plan",
            "etcd.backup.plan",
            "etcd.restore.plan",
            "cluster.plan"));
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.slipway");

    @Test
    void packagesImportOnlyDownwards() {
        List<String> above = new ArrayList<>();
        for (List<String> layer : LAYERS_FROM_THE_TOP) {
            above.addAll(layer);
            for (String name : layer) {
                String[] forbidden = packages(above.stream().filter(other -> !other.equals(name)));
                noClasses()
                        .that()
                        .resideInAPackage("dev.slipway." + name + "..")
                        .should()
                        .dependOnClassesThat(resideInAnyPackage(forbidden).and(not(resideInAPackage(ASYNC))))
                        .allowEmptyShould(true)
                        .check(PRODUCT);
            }
        }
        noClasses()
                .that()
                .resideInAPackage(ASYNC)
                .should()
                .dependOnClassesThat(
                        resideInAPackage("dev.slipway..").and(not(resideInAnyPackage(ASYNC, "dev.slipway.api"))))
                .check(PRODUCT);
        classes().should().resideInAnyPackage(packages(above.stream())).check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({
        "aws, software.amazon..",
        "gce, com.google.api..",
        "gce, com.google.auth..",
        "azure, com.azure..",
        "hosts.ssh, org.apache.sshd.."
    })
    void onlyItsProviderKnowsACloudsSdk(String cloud, String sdk) {
        String provider = "dev.slipway.cloud." + cloud + "..";
        noClasses()
                .that()
                .resideOutsideOfPackage(provider)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(sdk)
                .check(PRODUCT);
        noClasses()
                .that()
                .resideOutsideOfPackages(provider, "dev.slipway.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(provider)
                .check(PRODUCT);
    }

    @Test
    void controllersReachKubernetesOnlyThroughNarrowInterfaces() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.slipway.kube..", "dev.slipway.target..", "dev.slipway.cli..")
                .should()
                .dependOnClassesThat()
                .areAssignableTo(KubernetesClient.class)
                .orShould()
                .dependOnClassesThat()
                .resideInAPackage("io.javaoperatorsdk..")
                .check(PRODUCT);
    }

    @Test
    void noCallFromAPurePackageOrAPlannerLeadsToInputOrOutput() {
        Set<JavaCodeUnit> seen = new HashSet<>();
        assertThat(PRODUCT.that(resideInAnyPackage(PURE).or(simpleNameEndingWith("Planner"))).stream()
                        .flatMap(type -> type.getCodeUnits().stream())
                        .flatMap(code -> ioCalls(code, code, seen).stream()))
                .isEmpty();
    }

    @Test
    void noReasonIsComparedWithALiteral() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file))
                        .as("%s: use api.Reason", file)
                        .doesNotContainPattern("reason\\(\\)\\s*\\.(equals|startsWith|endsWith)\\(\"");
            }
        }
    }

    @Test
    void etcdsPlannersKnowNothingOfItsController() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.slipway.etcd.plan", "dev.slipway.etcd.survey")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.slipway.etcd", "dev.slipway.etcd.external", "dev.slipway.etcd.restore")
                .check(PRODUCT);
    }

    @Test
    void controllersNeitherSleepNorReadTheSystemClock() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(Stream.of(
                        "cluster",
                        "etcd",
                        "machineset",
                        "machine",
                        "nodeclass",
                        "node",
                        "handoff",
                        "host",
                        "bootstrap")))
                .should()
                .callMethod(Thread.class, "sleep", long.class)
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(UUID.class, "randomUUID")
                .check(PRODUCT);
    }

    /** I/O, time and randomness reach the product only through its own open interfaces and these three. */
    private static List<String> ioCalls(JavaCodeUnit start, JavaCodeUnit code, Set<JavaCodeUnit> seen) {
        List<String> found = new ArrayList<>();
        if (!seen.add(code)) {
            return found;
        }
        for (JavaAccess<?> access : code.getAccessesFromSelf()) {
            JavaClass owner = access.getTargetOwner();
            // A step only describes its call. The controller supplies the Actions, which no planner can obtain.
            if (access.isDeclaredInLambda() && owner.getName().startsWith("dev.slipway.machine.plan.Actions$")) {
                continue;
            }
            boolean isOwn = owner.getPackageName().startsWith("dev.slipway");
            boolean isIo = isOwn
                    ? owner.isInterface()
                            && !owner.reflect().isSealed()
                            && !owner.getPackageName().endsWith(".api")
                    : Stream.of(InstantSource.class, Executor.class, KubernetesClient.class)
                            .anyMatch(owner::isAssignableTo);
            if (access.getTarget().resolveMember().orElse(null) instanceof JavaCodeUnit called) {
                if (isIo && !called.getModifiers().contains(JavaModifier.STATIC)) {
                    found.add(start.getOwner().getSimpleName() + "." + start.getName() + " leads to "
                            + owner.getSimpleName() + "." + called.getName() + " " + access.getSourceCodeLocation());
                } else if (isOwn) {
                    found.addAll(ioCalls(start, called, seen));
                }
            }
        }
        return found;
    }

    private static String[] packages(Stream<String> names) {
        return names.map(name -> "dev.slipway." + name + "..").toArray(String[]::new);
    }
}
