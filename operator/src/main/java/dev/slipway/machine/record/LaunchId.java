package dev.slipway.machine.record;

import dev.slipway.cloud.Instance;
import dev.slipway.pki.Digests;
import dev.slipway.pki.Entropy;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A launch ID is {@code SERIES-ATTEMPT}. A Machine's attempts share a series, so an instance's tag shows its order. */
public record LaunchId(String series, int attempt) {
    private static final Pattern FORM = Pattern.compile("(.+)-(\\d{1,9})");

    public static LaunchId first(Entropy entropy) {
        return new LaunchId(Digests.base36(entropy.bytes(16), 20), 1);
    }

    public static LaunchId parse(String text) {
        Matcher parts = FORM.matcher(text);
        return parts.matches() ? new LaunchId(parts.group(1), Integer.parseInt(parts.group(2))) : new LaunchId(text, 0);
    }

    public LaunchId next() {
        return new LaunchId(series, attempt + 1);
    }

    public boolean supersedes(Instance instance) {
        return of(instance)
                .filter(other -> other.series.equals(series) && other.attempt < attempt)
                .isPresent();
    }

    /** A later attempt counts too: the Machine may have been restored from a backup that is older than the launch. */
    public boolean leadsTo(Instance instance) {
        return of(instance)
                .filter(other -> other.series.equals(series) && other.attempt >= attempt)
                .isPresent();
    }

    private static Optional<LaunchId> of(Instance instance) {
        return Optional.ofNullable(instance.identity()).map(identity -> parse(identity.launchId()));
    }

    @Override
    public String toString() {
        return series + "-" + attempt;
    }
}
