package dev.slipway.cloud;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The latest complete listing of each site, for the other credentials that open it. */
final class Listings {
    private final Map<Site, Listing> latest = new ConcurrentHashMap<>();

    record Listing(Instant began, List<Instance> instances) {}

    void offer(Site site, Listing listing) {
        latest.merge(site, listing, (known, offered) -> offered.began().isAfter(known.began()) ? offered : known);
        Instant useless = listing.began().minus(Coverage.READ_LAG);
        latest.values().removeIf(old -> old.began().isBefore(useless));
    }

    Optional<Listing> begunAfter(Site site, Instant time) {
        return Optional.ofNullable(latest.get(site))
                .filter(listing -> listing.began().isAfter(time));
    }
}
