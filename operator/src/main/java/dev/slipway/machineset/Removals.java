package dev.slipway.machineset;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.StaleException;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Deletes a pool's Machines so that a deposed leader's choice never adds to its successor's.
 *
 * <p>Each delete holds only for one version of its Machine, and is first announced on the set, under its lock. Whoever changes
 * that notice first edits each Machine in it that it would keep, so a delete that is still on its way is refused. The notice maps
 * Machines' numbers to those versions, and is a stored format.
 */
final class Removals {
    private final SetSurroundings world;

    /** @param missed those whose Machines had changed meanwhile, and were not deleted */
    record Outcome(MachineSet set, List<Decision.Removal> missed) {}

    Removals(SetSurroundings world) {
        this.world = world;
    }

    static boolean areAnnounced(MachineSet set) {
        return Names.annotation(set, Names.REMOVING) != null;
    }

    /** @param machines all of the set's by name, read from the API server after it */
    Outcome carryOut(MachineSet set, Map<String, Machine> machines, List<Decision.Removal> removals) {
        Map<Decision.Removal, Machine> going = new LinkedHashMap<>();
        for (Decision.Removal removal : removals) {
            going.put(
                    removal,
                    withHooksSet(requireNonNull(machines.get(removal.member().name())), removal));
        }
        JsonNode earlier = noticeOf(set);
        machines.values().stream()
                .filter(machine -> versionOf(machine)
                        .equals(earlier.path(numberOf(machine)).asText()))
                .filter(machine -> removals.stream()
                        .noneMatch(removal -> removal.member().name().equals(Names.of(machine))))
                .forEach(this::reprieve);
        MachineSet announced = announce(set, List.copyOf(going.values()));
        List<Decision.Removal> missed = new ArrayList<>();
        going.forEach((removal, machine) -> {
            try {
                world.machines().deleteUnchanged(machine);
                report(set, removal);
            } catch (StaleException e) {
                missed.add(removal);
            }
        });
        return new Outcome(announced, missed);
    }

    private Machine withHooksSet(Machine machine, Decision.Removal removal) {
        MergePatch hooks = new MergePatch();
        if (removal.keep() != Upkeep.isToBeKept(machine)) {
            hooks.annotation(Upkeep.KEEP_HOOK, removal.keep() ? Upkeep.KEEP_WORDS : null);
        }
        if (Names.annotation(machine, Upkeep.GUARD_HOOK) != null) {
            hooks.annotation(Upkeep.GUARD_HOOK, null);
        }
        return hooks.isEmpty() ? machine : world.machines().patch(machine, hooks);
    }

    /** A policy that forbids the edit must not stop the whole pool. */
    private void reprieve(Machine machine) {
        try {
            world.machines().patch(machine, new MergePatch().annotation(Names.REPRIEVED, versionOf(machine)));
        } catch (KubernetesClientException e) {
            if (!ApiErrors.isRefusal(e)) {
                throw e;
            }
        }
    }

    private MachineSet announce(MachineSet set, List<Machine> going) {
        ObjectNode notice = Json.object();
        going.forEach(machine -> notice.put(numberOf(machine), versionOf(machine)));
        String text = going.isEmpty() ? null : Json.write(notice);
        return Objects.equals(text, Names.annotation(set, Names.REMOVING))
                ? set
                : world.sets().patch(set, new MergePatch().annotation(Names.REMOVING, text));
    }

    private void report(MachineSet set, Decision.Removal removal) {
        String words = "Machine " + removal.member().name() + ", because " + removal.cause().words;
        if (removal.cause() == Decision.Cause.FAILED || removal.cause() == Decision.Cause.UNHEALTHY) {
            world.events()
                    .warning(
                            set,
                            "Replacing",
                            words + ": " + removal.member().verdict().message());
        } else {
            world.events().normal(set, "Deleting", words);
        }
    }

    /** A damaged notice counts as an empty one. */
    private static JsonNode noticeOf(MachineSet set) {
        String text = Names.annotation(set, Names.REMOVING);
        return text == null ? Json.object() : Json.read(text, JsonNode.class).orElseGet(Json::object);
    }

    private static String numberOf(Machine machine) {
        return Integer.toString(MemberNames.indexOf(Names.of(machine)));
    }

    private static String versionOf(Machine machine) {
        return machine.getMetadata().getResourceVersion();
    }
}
