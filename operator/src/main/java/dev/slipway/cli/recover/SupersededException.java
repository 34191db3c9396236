package dev.slipway.cli.recover;

import dev.slipway.cli.local.StateDirectory;

/** Somebody else has recovered the cluster since this recovery began, so carrying on would destroy their work. */
final class SupersededException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    SupersededException(String sign, StateDirectory state) {
        super(sign + " since this recovery began, so another has taken its place. Remove " + state.path()
                + ", which holds keys. Then run the command again only if the cluster is still down");
    }
}
