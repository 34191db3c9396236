package dev.slipway.nodeclass;

import dev.slipway.api.Verdict;

/** A revision as a spec and its class would make it now, or why they cannot. */
public sealed interface Draft {
    record Usable(Revision revision) implements Draft {}

    record Blocked(Verdict verdict) implements Draft {}
}
