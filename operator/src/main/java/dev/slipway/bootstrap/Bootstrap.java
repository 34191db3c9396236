package dev.slipway.bootstrap;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.BootstrapFormat;
import dev.slipway.api.Guest;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Turns a class and one machine's values into user data: fragments, then one NodeConfig, then a format. */
public final class Bootstrap {
    private static final int FIELDS_TO_NAME = 3;

    private Bootstrap() {}

    /**
     * Equal inputs give equal bytes.
     *
     * @throws InvalidInputException with every problem found, the cloud's size limit included
     */
    public static byte[] render(NodeInputs inputs) {
        List<Problem> problems = new ArrayList<>();
        List<Fragment> fragments = worker(inputs, problems);
        NodeConfig config = NodeConfig.compose(fragments, problems);
        byte[] userData = switch (requireNonNullElse(inputs.spec().bootstrapFormat(), BootstrapFormat.CLOUD_INIT)) {
            case CLOUD_INIT -> CloudInit.render(config);
        };
        if (userData.length > inputs.guest().userDataLimit()) {
            problems.add(tooLarge(userData.length, inputs.guest().userDataLimit(), fragments));
        }
        if (!problems.isEmpty()) {
            throw new InvalidInputException(problems);
        }
        return userData;
    }

    /** Finds every problem of a class, leaving room in the user data for any ordinary machine's own values. */
    public static List<Problem> check(NodeClassSpec spec, Guest guest) {
        try {
            render(WorstCase.inputs(spec, guest));
            return List.of();
        } catch (InvalidInputException e) {
            return e.problems();
        }
    }

    private static List<Fragment> worker(NodeInputs inputs, List<Problem> problems) {
        List<Fragment> fragments = new ArrayList<>(List.of(
                HostFragment.of(inputs),
                DownloadsFragment.of(inputs, problems),
                ContainerdFragment.of(inputs.spec(), problems),
                KubeletFragment.credentials(inputs.join()),
                KubeletFragment.of(inputs, problems)));
        fragments.addAll(FileFragments.of(inputs.spec().files(), problems));
        return fragments;
    }

    private static Problem tooLarge(int size, int limit, List<Fragment> fragments) {
        record Share(String field, int bytes) {}
        List<Share> largest = fragments.stream()
                .filter(fragment -> !fragment.field().equals(Fragment.BUILT_IN))
                .map(fragment -> new Share(
                        fragment.field(),
                        fragment.files().stream()
                                .mapToInt(file -> Gzip.compress(file.content()).length)
                                .sum()))
                .sorted(Comparator.comparingInt(Share::bytes).reversed())
                .limit(FIELDS_TO_NAME)
                .toList();
        String shares = largest.stream()
                .map(share -> share.field() + " (" + share.bytes() + " bytes)")
                .collect(Collectors.joining(", "));
        return new Problem(
                largest.get(0).field(),
                "the compressed user data is " + size + " bytes, " + (size - limit) + " over the cloud's limit of "
                        + limit + ". The largest fields are " + shares
                        + ". Shorten them, or put large files in the image");
    }
}
