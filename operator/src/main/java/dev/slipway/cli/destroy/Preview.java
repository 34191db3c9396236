package dev.slipway.cli.destroy;

import dev.slipway.api.Host;
import dev.slipway.api.HostStatus;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.cli.local.LocalFlags;
import dev.slipway.cli.local.LocalOperator;
import dev.slipway.cli.schema.CrdSchemas;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.hosts.ClaimRecord;
import dev.slipway.kube.local.LocalObjects;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Looks at the clouds and prints what would be removed. It works on a copy in memory, so no key reaches the disk. */
record Preview(LocalFlags local, Set<String> giveUp, PrintWriter out) {
    /**
     * @param isHeld whether the hold of an earlier run has just been seen in the cluster
     * @return the subject with what was learnt
     * @throws CommandException if the destruction could not finish, or the cluster's own operator may be at work
     */
    Subject show(Subject subject, boolean isHeld) {
        LocalObjects objects = LocalObjects.inMemory(new CrdSchemas()::applyDefaults);
        subject.remains().forEach(objects::put);
        CloudSurvey.Result found;
        // A cluster that still runs has an operator, and only that may log in to its Hosts.
        try (LocalOperator operator = LocalOperator.start(
                objects,
                subject.installation(),
                local,
                object -> object instanceof Host && subject.source() != Subject.Source.CLUSTER)) {
            found = new CloudSurvey(operator.clouds(), objects).take(subject.footprint());
        }
        List<Host> hosts = objects.list(Host.class);
        ServingCheck.Verdict api =
                isHeld || subject.source() == Subject.Source.CLUSTER ? ServingCheck.Verdict.DOWN : checkServing(found);
        Refusals.requireNone(
                subject.cluster(),
                Stream.of(
                        Stream.of(stillServes(subject)).filter(unused -> api == ServingCheck.Verdict.SERVES),
                        unknownHosts(subject, hosts),
                        subject.source() == Subject.Source.DESTROY ? Stream.of() : silentHosts(subject, hosts)));
        Footprint footprint =
                api == ServingCheck.Verdict.SILENT ? found.footprint().withOperatorMayRun() : found.footprint();
        print(subject, found, footprint.operatorMayRun());
        List<HasMetadata> remains = Stream.concat(
                        subject.remains().stream().filter(object -> !(object instanceof Host)), hosts.stream())
                .toList();
        return new Subject(subject.source(), subject.installation(), footprint, remains, subject.outliving());
    }

    /** Since an unfinished command ran, the user may have ended its hold or brought the old machines back. */
    private ServingCheck.Verdict checkServing(CloudSurvey.Result found) {
        Footprint footprint = found.footprint();
        List<Instance> controlPlane = found.own().stream()
                .filter(one -> footprint.isControlPlane(one.identity())
                        && !footprint.launchedHere().contains(one.identity().machine())
                        && !giveUp.contains(one.instance().placement().subnet()))
                .map(CloudSurvey.Found::instance)
                .toList();
        return new ServingCheck(local.route()).of(footprint.endpoint(), controlPlane);
    }

    private static String stillServes(Subject subject) {
        return "its API server answers, so its own operator may be at work. "
                + (subject.source() == Subject.Source.RECOVER
                        ? "If the cluster is well again, delete what slipway recover left in the state directory. Then run"
                        : "Run")
                + " slipway destroy " + subject.cluster().name() + " -n "
                + subject.cluster().namespace()
                + " --kubeconfig FILE. If you have no kubeconfig, stop its control-plane instances first";
    }

    private Stream<String> unknownHosts(Subject subject, List<Host> hosts) {
        return giveUp.stream()
                .filter(name -> hosts.stream().noneMatch(host -> Names.of(host).equals(name)))
                .map(name -> "--give-up: Cluster " + subject.cluster().name() + " has no Host " + name);
    }

    private Stream<String> silentHosts(Subject subject, List<Host> hosts) {
        return hosts.stream()
                .filter(host ->
                        host.getStatus().phase() == HostStatus.Phase.UNREACHABLE && !giveUp.contains(Names.of(host)))
                .filter(host -> subject.source().mayLackClaims()
                        || ClaimRecord.holding(host)
                                .filter(claim -> !claim.hasEnded() && !claim.kept())
                                .isPresent())
                .map(host -> "Host " + Names.of(host) + " cannot be cleaned ("
                        + ReadyState.of(host.getStatus().conditions())
                                .map(ReadyState::reason)
                                .orElse("")
                        + "). Make it reachable, perhaps with --jump-host, or if it is gone for good add --give-up "
                        + Names.of(host));
    }

    private void print(Subject subject, CloudSurvey.Result found, boolean operatorMayRun) {
        out.println("Cluster " + subject.cluster() + ", of the installation " + subject.installation() + ", at "
                + subject.footprint().endpoint().url());
        found.footprint().accounts().stream()
                .map(account -> "  in " + account.connection().cloud() + "/"
                        + account.connection().region() + ", account " + account.id())
                .distinct()
                .sorted()
                .forEach(out::println);
        section(
                "This removes, with all their data and without draining any pod:",
                Stream.concat(
                        found.members().stream().map(member -> member.instanceId() + " from the load balancer"),
                        found.own().stream().map(Preview::describe)));
        if (found.own().isEmpty()) {
            out.println(
                    "\nNo instance of it was found. If you expected some, check --installation and the cloud's credentials.");
        }
        section(
                "These stay:",
                Stream.concat(
                        subject.outliving().stream(),
                        giveUp.stream()
                                .map(host ->
                                        "The data and the keys on Host " + host + ", unless it answers after all.")));
        printOthers(found.others());
        if (subject.source() == Subject.Source.FILES) {
            out.println(
                    "\nFiles cannot show who manages a cluster. If another cluster's operator does, as after slipway move, stop"
                            + " here and delete the Cluster there, or that operator will launch the machines again.");
        }
        if (operatorMayRun) {
            out.println(
                    "\nIts control plane runs, but gives this computer no answer. If the cluster may be well, stop here,"
                            + " and use --kubeconfig, with --jump-host if it needs one.");
        }
        out.println();
    }

    void printOthers(List<CloudSurvey.Found> others) {
        section(
                "These instances have the installation's tag, but stay, because nothing shows that they are this cluster's."
                        + " If they are, add their MachineSets to the files and run slipway destroy -f DIR, or terminate them in the cloud:",
                others.stream().filter(found -> !found.instance().kept()).map(Preview::describe));
        section(
                "These instances stay, because they were orphaned on purpose:",
                others.stream().filter(found -> found.instance().kept()).map(Preview::describe));
    }

    private static String describe(CloudSurvey.Found found) {
        Instance instance = found.instance();
        String what = instance.placement().namesAServer()
                ? "the claim on Host " + instance.placement().subnet()
                : "instance " + instance.id() + " and its disks";
        String parent = found.identity().parent();
        return found.identity().machine() + (parent == null ? "" : " of " + parent) + ": " + what;
    }

    private void section(String title, Stream<String> lines) {
        List<String> all = lines.toList();
        if (!all.isEmpty()) {
            out.println("\n" + title);
            all.forEach(line -> out.println("  " + line));
        }
    }
}
