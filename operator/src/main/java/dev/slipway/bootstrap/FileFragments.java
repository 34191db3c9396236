package dev.slipway.bootstrap;

import dev.slipway.api.FileSpec;
import dev.slipway.api.Problem;
import java.util.ArrayList;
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
        int mode = mode(spec, field, problems);
        FieldContent content = FieldContent.of(spec, field, secrets, new FieldCheck(problems));
        return content.file(spec.path(), spec.mode() == null && content.isSecret() ? NodeFile.PRIVATE : mode);
    }

    private static Fragment fragment(String field, int index, NodeFile file) {
        Fragment.Builder fragment = Fragment.of(field).file(file);
        // cloud-init skips a mode of zero, and its chown clears the set-ID bits.
        if (file.mode() == 0 || file.mode() > 0777) {
            String chmod = "chmod " + file.octalMode() + " \"$ROOT\"" + Step.quote(file.path());
            fragment.step(new Step(Step.Stage.FILES, "file-mode-" + index, chmod).once());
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
}
