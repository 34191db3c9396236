package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UserRolesIT extends EndToEnd {
    @Test
    void onlySlipwayEditWritesAndNobodyWritesAStatus() {
        String viewer = userWith("slipway-view");
        String editor = userWith("slipway-edit");
        String developer = userWith("admin");

        List<String> kinds = Dev.run("kubectl", "api-resources", "--api-group=slipway.dev", "-o", "name")
                .lines()
                .toList();
        assertThat(kinds).contains("machines.slipway.dev").allSatisfy(kind -> {
            String resource = kind.substring(0, kind.indexOf('.'));
            eventually(() ->
                    assertThat(List.of(viewer, editor, developer)).allMatch(user -> may(user, "list", resource, "")));
            assertThat(Stream.of(viewer, editor, developer).filter(user -> may(user, "create", resource, "")))
                    .containsExactly(editor);
            assertThat(may(editor, "patch", resource, "status")).isFalse();
        });
        assertThat(List.of("machinesets", "etcdclusters", "clusters"))
                .allMatch(kind -> may(editor, "patch", kind, "scale"));
    }

    private String userWith(String role) {
        String user = lab.name("user");
        lab.create("""
                apiVersion: rbac.authorization.k8s.io/v1
                kind: RoleBinding
                metadata: {name: %1$s, namespace: default}
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %2$s}
                subjects: [{kind: User, name: %1$s}]
                """.formatted(user, role));
        return user;
    }

    private boolean may(String user, String verb, String resource, String subresource) {
        var review = new SubjectAccessReviewBuilder()
                .withNewSpec()
                .withUser(user)
                .withNewResourceAttributes()
                .withNamespace("default")
                .withGroup("slipway.dev")
                .withResource(resource)
                .withSubresource(subresource)
                .withVerb(verb)
                .endResourceAttributes()
                .endSpec()
                .build();
        return lab.kube()
                .authorization()
                .v1()
                .subjectAccessReview()
                .create(review)
                .getStatus()
                .getAllowed();
    }
}
