package dev.slipway.cloud.hosts;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A release undoes what record.sh sees a script do. This finds the lines that change a server in any other way. */
class RecordedChangesTest {
    private static final Path SCRIPTS = Path.of("src/main/resources/dev/slipway");

    private static final Pattern UNRECORDED = Pattern.compile(
            "(?<![-=<0-9&(])>>?(?![&(=> ]|/dev/null|\"\\$(STATE|RUN|HANDOFF)/)"
                    + "|(^|[;&|({]|then|else|do|try|retry|attempt)\\s*\"?(mv|cp|rm|tar|touch|tee|dd|install|truncate|chown|chgrp|chcon|chattr"
                    + "|mount|umount|mkfs\\S*|swapon|ip|ip6?tables|nft|ipset|sysctl|modprobe|passwd|gpasswd|crontab|hostnamectl"
                    + "|timedatectl|systemd-(run|tmpfiles|sysusers)|update-[a-z-]+|augenrules|netplan|command (?!-v)\\S+)(?=[\\s;]|$)");

    /** For each script, how many such lines it has. The comment says what a release does about them. */
    private static final Map<String, Integer> REVIEWED = Map.ofEntries(
            // record.sh wraps or replaces these functions.
            entry("bootstrap/library.sh", 6),
            entry("bootstrap/place.sh", 3),
            entry("bootstrap/runner.sh", 2),
            // These write only in the directories that start.sh lists, or on a data disk.
            entry("bootstrap/direct-handoff.sh", 3),
            entry("bootstrap/handoff.sh", 1),
            entry("bootstrap/steps/after-join.sh", 1),
            entry("bootstrap/steps/cni-plugins.sh", 6),
            entry("bootstrap/steps/containerd-binary.sh", 3),
            entry("bootstrap/steps/data-disks.sh", 6),
            entry("bootstrap/steps/kubelet-certificate.sh", 1),
            entry("bootstrap/steps/selinux.sh", 1),
            entry("etcd/machine/install.sh", 4),
            entry("etcd/machine/restore-snapshot.sh", 6),
            entry("etcd/machine/start.sh", 2),
            // These change only recorded files and users.
            entry("bootstrap/steps/file-owners.sh", 1),
            entry("bootstrap/steps/users.sh", 3),
            // remove_trusted_cas, reload_readers, restore_sysctls and clean_firewall undo these.
            entry("bootstrap/steps/ca-bundles.sh", 2),
            entry("bootstrap/steps/trusted-cas.sh", 2),
            entry("bootstrap/steps/audit.sh", 1),
            entry("bootstrap/steps/inotify.sh", 1),
            entry("bootstrap/steps/kernel.sh", 3),
            entry("bootstrap/steps/sysctl-patterns.sh", 1),
            entry("bootstrap/steps/sysctls.sh", 1),
            entry("cluster/controlplane/local-endpoint.sh", 1),
            // Its unit undoes this when it stops.
            entry("cluster/controlplane/virtual-ip.sh", 11),
            // The manual says that modules and the work of tmpfiles.d stay.
            entry("bootstrap/steps/kernel-modules.sh", 1),
            entry("bootstrap/steps/nvidia.sh", 1),
            entry("bootstrap/steps/early-files.sh", 1),
            // These do not run on a Host, or change nothing that lasts.
            entry("bootstrap/steps/container.sh", 4),
            entry("bootstrap/steps/hostname-hook.sh", 1),
            entry("bootstrap/steps/hosts.sh", 1),
            entry("bootstrap/steps/temporary-disk.sh", 1),
            entry("bootstrap/steps/ntp.sh", 1),
            entry("bootstrap/steps/join.sh", 1));

    @Test
    void everyChangeThatIsNotRecordedHasBeenReviewed() throws IOException {
        Map<String, List<String>> found = new TreeMap<>();
        for (String directory : List.of("bootstrap", "etcd", "cluster")) {
            try (Stream<Path> files = Files.walk(SCRIPTS.resolve(directory))) {
                for (Path file :
                        files.filter(path -> path.toString().endsWith(".sh")).toList()) {
                    found.put(SCRIPTS.relativize(file).toString(), unrecorded(Files.readString(file)));
                }
            }
        }

        assertThat(found).containsKeys(REVIEWED.keySet().toArray(String[]::new));
        found.entrySet().removeIf(script -> script.getValue().size() == REVIEWED.getOrDefault(script.getKey(), 0));
        assertThat(found)
                .as("These change a Host in ways that a release may not know. Use put, add_line or another command that"
                        + " record.sh wraps, or else teach the release, and then correct this test's count")
                .isEmpty();
    }

    @Test
    void theSearchTellsRecordedCommandsFromOthers() {
        assertThat(unrecorded("""
                put "$ROOT/etc/a" b
                add_line "$ROOT/etc/fstab" b 2>/dev/null
                systemctl enable a >&2
                : >"$STATE/a.done"
                # cp a b
                echo a >"$ROOT/etc/a"
                echo a >>"$file"
                [[ -e a ]] || cp a b
                if a; then iptables -A INPUT; fi
                command mkdir /a
                """)).hasSize(5).first().isEqualTo("echo a >\"$ROOT/etc/a\"");
    }

    private static List<String> unrecorded(String script) {
        return script.lines()
                .map(String::strip)
                .filter(line ->
                        !line.startsWith("#") && UNRECORDED.matcher(line).find())
                .toList();
    }
}
