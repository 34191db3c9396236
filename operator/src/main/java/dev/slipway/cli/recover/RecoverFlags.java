package dev.slipway.cli.recover;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that apply only when a control plane is restored. */
final class RecoverFlags {
    static final String EVEN_IF_RUNNING = "--even-if-running";

    @Option(
            names = "--backup",
            paramLabel = "NAME",
            description = "The backup of etcd to restore (default: the newest data, which may be a survivor's).")
    @Nullable
    String backup;

    @Option(
            names = EVEN_IF_RUNNING,
            description = "Restore a cluster that has a quorum, or whose running machines do not answer.")
    boolean evenIfRunning;

    @Option(names = "--skip-backup", description = "Do not save the data of a surviving member first.")
    boolean skipBackup;

    @Option(
            names = "--give-up",
            split = ",",
            paramLabel = "HOST",
            description = "Hosts whose servers are off for good, so that their machines count as gone.")
    List<String> giveUp = new ArrayList<>();
}
