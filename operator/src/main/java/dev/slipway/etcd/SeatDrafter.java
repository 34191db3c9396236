package dev.slipway.etcd;

import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdVersion;
import dev.slipway.api.Formats;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.Problem;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.plan.Seat;
import dev.slipway.nodeclass.Draft;
import dev.slipway.nodeclass.Drafts;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Works out, for one pass, what each seat's next Machine would be. Seats that are alike share one draft. */
final class SeatDrafter {
    private final Drafts drafts;
    private final Family family;
    private final EtcdVersion version;
    private final long quotaBytes;
    private final Keyring.Keys keys;
    private final Map<MachineSpec, Draft> drafted = new HashMap<>();
    private final Map<String, Blueprint> blueprints = new TreeMap<>();

    SeatDrafter(Drafts drafts, Family family, EtcdVersion version, long quotaBytes, Keyring.Keys keys) {
        this.drafts = drafts;
        this.family = family;
        this.version = version;
        this.quotaBytes = quotaBytes;
        this.keys = keys;
    }

    Seat seat(EtcdMember member) {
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
            Blueprint blueprint =
                    Blueprint.of(family.cluster(), spec, ((Draft.Usable) draft).revision(), version, quotaBytes, keys);
            blueprints.put(name, blueprint);
            return new Seat(name, deletedAt, paused, blueprint.order(family.spec()), null);
        } catch (InvalidInputException e) {
            String why = Problem.describe(e.problems()) + " (for EtcdMember " + name + ")";
            return new Seat(name, deletedAt, paused, null, Verdict.stalled("InvalidSpec", why));
        }
    }

    /** Of the seats so far, by name. */
    Map<String, Blueprint> blueprints() {
        return blueprints;
    }
}
