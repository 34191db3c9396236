package dev.slipway.machineset;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.Key;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.Problem;
import dev.slipway.api.ResolvedClass;
import dev.slipway.api.Verdict;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.Json;
import dev.slipway.nodeclass.Draft;
import dev.slipway.nodeclass.Revision;
import dev.slipway.nodeclass.Revisions;
import dev.slipway.pki.Digests;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The revision that each set's spec stands for. A draft reads ConfigMaps and Secrets from the API server, so it is kept a while. */
final class SetDrafts {
    private static final Duration KEEP_FOR = Duration.ofSeconds(15);

    private final SetSurroundings world;
    private final Map<Key, Kept> kept = new ConcurrentHashMap<>();

    private record Kept(String madeFrom, Instant at, Draft draft) {}

    SetDrafts(SetSurroundings world) {
        this.world = world;
    }

    Draft of(MachineSet set) {
        Key key = Key.of(set);

        String madeFrom = set.getMetadata().getUid() + " " + set.getMetadata().getGeneration() + " "
                + world.classOf(set)
                        .map(found -> found.getMetadata().getResourceVersion())
                        .orElse("")
                + world.reach(set)
                        .map(reach -> " " + reach.message() + " " + reach.version())
                        .orElse("");
        Instant now = world.clock().instant();
        Kept last = kept.get(key);
        if (last == null
                || !last.madeFrom().equals(madeFrom)
                || !now.isBefore(last.at().plus(KEEP_FOR))) {
            last = new Kept(madeFrom, now, makeUnlessRefused(set));
            kept.put(key, last);
        }
        return last.draft();
    }

    void forget(Key set) {
        kept.remove(set);
    }

    static Revision renamed(Revision revision, String id) {
        return Json.edit(revision, Revision.class, tree -> tree.put("id", id));
    }

    /** Where the revision's types are on offer. A type that its class does not name has not been looked up. */
    static List<String> zones(Revision revision) {
        List<ResolvedClass.InstanceType> known = revision.resolved().instanceTypes();
        return revision.resolved().zones().stream()
                .filter(zone -> revision.instanceTypes().stream()
                        .anyMatch(name -> known.stream()
                                .filter(type -> type.name().equals(name))
                                .allMatch(type -> type.zones().contains(zone))))
                .toList();
    }

    private Draft makeUnlessRefused(MachineSet set) {
        try {
            return make(set);
        } catch (KubernetesClientException e) {
            if (!ApiErrors.isRefusal(e)) {
                throw e;
            }
            return new Draft.Blocked(Verdict.stalled("KubernetesRefused", ApiErrors.describe(e)));
        }
    }

    /** Empty when its Secret is gone, or is out of reach, as in a namespace that is being deleted. */
    Optional<Revision> stored(Key secret) {
        try {
            return world.revisions().load(secret).map(Revisions.Stored::revision);
        } catch (KubernetesClientException e) {
            if (!ApiErrors.isRefusal(e)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private Draft make(MachineSet set) {
        MachineSetSpec spec = set.getSpec();
        Draft draft = world.drafts().draft(Key.of(set), spec.template().spec(), "spec.template.spec");
        if (!(draft instanceof Draft.Usable usable)) {
            return draft;
        }
        List<Problem> problems = SetRules.checkZones(spec, zones(usable.revision()));
        if (!problems.isEmpty()) {
            return new Draft.Blocked(Verdict.stalled("InvalidSpec", Problem.describe(problems)));
        }
        String trigger = spec.rolling().trigger();
        if (trigger == null) {
            return draft;
        }
        // The trigger joins the half of the ID that stands for the user's inputs. This is a stored format.
        String id = usable.revision().id();
        String inputs = Revision.inputsOf(id);
        String mark = Digests.base36(Digests.sha256(trigger.getBytes(UTF_8)), 5);
        return new Draft.Usable(renamed(usable.revision(), inputs + mark + id.substring(inputs.length())));
    }
}
