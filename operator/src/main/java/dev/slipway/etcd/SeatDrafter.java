package dev.slipway.etcd;

import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdVersion;
import dev.slipway.api.Formats;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.Problem;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.plan.Host;
import dev.slipway.etcd.plan.Seat;
import dev.slipway.nodeclass.Draft;
import dev.slipway.nodeclass.Drafts;
import dev.slipway.nodeclass.KeptInputs;
import dev.slipway.nodeclass.Revision;
import dev.slipway.nodeclass.Revisions;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Works out, for one pass, what each seat's next Machine would be. Seats that are alike share one draft. */
final class SeatDrafter {
    private final Drafts drafts;
    private final Revisions revisions;
    private final Family family;
    private final EtcdVersion version;
    private final long quotaBytes;
    private final Keyring.Keys keys;
    private final Map<MachineSpec, Draft> drafted = new HashMap<>();
    private final Map<String, Blueprint> blueprints = new TreeMap<>();

    SeatDrafter(EtcdSurroundings world, Family family, EtcdVersion version, long quotaBytes, Keyring.Keys keys) {
        this.drafts = world.drafts();
        this.revisions = world.revisions();
        this.family = family;
        this.version = version;
        this.quotaBytes = quotaBytes;
        this.keys = keys;
    }

    /** @param sound the Machines that nothing but an edit would replace */
    Seat seat(EtcdMember member, List<Host> sound) {
        String name = Names.of(member);
        Instant deletedAt =
                Formats.time(member.getMetadata().getDeletionTimestamp()).orElse(null);
        boolean paused = Names.isSet(member, Names.PAUSED);
        MachineSpec spec = Blueprint.machineSpec(family.spec(), member.getSpec());
        String path = member.getSpec().nodeClassName() == null ? Blueprint.TEMPLATE : "EtcdMember " + name + ": spec";
        Draft draft = drafted.computeIfAbsent(spec, unused -> drafts.draft(family.key(), spec, path));
        if (draft instanceof Draft.Blocked blocked) {
            return new Seat(name, deletedAt, paused, null, blocked.verdict());
        }
        try {
            EtcdRules.requireSeatName(name);
            Blueprint newest = blueprint(spec, (Draft.Usable) draft);
            Blueprint blueprint = editedFrom(name, newest, sound)
                    .map(earlier -> new KeptInputs(
                            earlier, spec.zone() == null ? family.spec().zones() : List.of(spec.zone())))
                    .map(kept -> drafts.draft(family.key(), spec, path, kept) instanceof Draft.Usable usable
                            ? blueprint(spec, usable)
                            : newest)
                    .orElse(newest);
            blueprints.put(name, blueprint);
            return new Seat(name, deletedAt, paused, blueprint.order(family.spec()), null);
        } catch (InvalidInputException e) {
            String why = Problem.describe(e.problems()) + " (for EtcdMember " + name + ")";
            return new Seat(name, deletedAt, paused, null, Verdict.stalled("InvalidSpec", why));
        }
    }

    private Blueprint blueprint(MachineSpec spec, Draft.Usable draft) {
        return Blueprint.of(family.cluster(), spec, draft.revision(), version, quotaBytes, keys);
    }

    /**
     * The revision whose image, subnets and contents an edit keeps. A repair keeps none, since they may no longer be
     * launchable.
     */
    private Optional<Revision> editedFrom(String seat, Blueprint newest, List<Host> sound) {
        String shape = Revision.inputsOf(newest.revision().id());
        return sound.stream()
                .filter(host -> host.seat().equals(seat) && !host.shape().equals(shape))
                .flatMap(host -> Stream.ofNullable(Names.annotation(family.machine(host.name()), Names.REVISION)))
                .map(id -> family.key().sibling(Revisions.secretName(family.cluster(), id)))
                .flatMap(secret -> revisions.load(secret).stream())
                .map(Revisions.Stored::revision)
                .findFirst();
    }

    /** Of the seats so far, by name. */
    Map<String, Blueprint> blueprints() {
        return blueprints;
    }
}
