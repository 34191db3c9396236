package dev.slipway.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.ContentSource;
import dev.slipway.api.FileSpec;
import dev.slipway.api.Problem;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** The class's own files, one fragment each so that a problem names its entry. */
final class FileFragments {
    private FileFragments() {}

    static List<Fragment> of(List<FileSpec> files, Secrets secrets, List<Problem> problems) {
        List<Fragment> fragments = new ArrayList<>();
        for (int i = 0; i < files.size(); i++) {
            FileSpec spec = files.get(i);
            String field = "spec.files[" + i + "]";
            Optional<String> flaw = PathClaims.flaw(spec.path());
            flaw.ifPresent(message -> problems.add(new Problem(field + ".path", message)));
            NodeFile file = file(spec, field, secrets, problems);
            if (flaw.isEmpty()) {
                fragments.add(fragment(field, i, file));
            }
        }
        return fragments;
    }

    private static NodeFile file(FileSpec spec, String field, Secrets secrets, List<Problem> problems) {
        ContentSource.KeyRef secret =
                spec.contentFrom() == null ? null : spec.contentFrom().secretKeyRef();
        if (secret == null) {
            return new NodeFile(spec.path(), mode(spec, field, problems), content(spec, field, problems));
        }
        int mode = spec.mode() == null ? NodeFile.PRIVATE : mode(spec, field, problems);
        return new NodeFile(spec.path(), mode, secrets.content(secret)).asSecret();
    }

    private static Fragment fragment(String field, int index, NodeFile file) {
        Fragment.Builder fragment = Fragment.of(field).file(file);
        // cloud-init skips a mode of zero, and its chown clears the set-ID bits.
        if (file.mode() == 0 || file.mode() > 0777) {
            String chmod = "chmod " + file.octalMode() + " \"$ROOT\"" + Step.quote(file.path());
            fragment.step(new Step(Step.Stage.FILES, "file-mode-" + index, chmod));
        }
        return fragment.build();
    }

    private static int mode(FileSpec spec, String field, List<Problem> problems) {
        if (spec.mode() == null) {
            return NodeFile.PUBLIC;
        }
        if (!spec.mode().matches("[0-7]{3,4}")) {
            problems.add(new Problem(field + ".mode", "must be octal digits in quotes, such as \"0644\""));
            return NodeFile.PUBLIC;
        }
        return Integer.parseInt(spec.mode(), 8);
    }

    private static byte[] content(FileSpec spec, String field, List<Problem> problems) {
        if (spec.contentBase64() != null) {
            try {
                return Base64.getDecoder().decode(spec.contentBase64().replaceAll("\\s", ""));
            } catch (IllegalArgumentException e) {
                problems.add(
                        new Problem(field + ".contentBase64", "is not base64; encode it, or use content for text"));
            }
        } else if (spec.content() == null) {
            problems.add(new Problem(field, "has no content; set content or contentBase64, or name a ConfigMap's key"));
        } else if (UTF_8.newEncoder().canEncode(spec.content())) {
            return spec.content().getBytes(UTF_8);
        } else {
            problems.add(new Problem(field + ".content", "is not valid Unicode; use contentBase64 for binary data"));
        }
        return new byte[0];
    }
}
