package dev.slipway.lab.e2e.laptop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.e2e.support.Runbook;
import dev.slipway.lab.e2e.support.RunningLab;
import dev.slipway.lab.e2e.support.Yaml;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A reader of a getting-started page, who has slipway init write the directory.
 *
 * @param name stands for {@code prod}, as the name of the cluster and of its directory
 * @param examples the reader's values for the page's examples
 */
public record PageOnLaptop(Laptop laptop, String page, String name, Map<String, String> examples) {
    private static final Pattern BLOCK = Pattern.compile("(?s)```sh\n(.*?)```");
    private static final String PRELUDE = "PATH=$PATH:$(echo /run/laptop/cache/age-*/bin)\n";

    /** Runs the first {@code sh} block under the heading, and returns all that it printed. */
    public String follow(String heading) {
        return follow("", heading);
    }

    public String follow(String before, String heading) {
        Matcher block = BLOCK.matcher(new Runbook("getting-started/" + page, laptop.home()).section(heading));
        assertThat(block.find()).as("commands under %s", heading).isTrue();
        String commands = block.group(1).replace("registry.example/slipway:0.1.0", "$SLIPWAY_IMAGE");
        for (Map.Entry<String, String> example : examples.entrySet()) {
            commands = commands.replace(example.getKey(), example.getValue());
        }
        return run(before + "\n" + commands);
    }

    public String run(String commands) {
        return laptop.shell(PRELUDE + commands.replaceAll("\\bprod\\b", name));
    }

    public void edit(String file, UnaryOperator<String> change) {
        String path = name + "/" + file;
        laptop.write(path, change.apply(RunningLab.read(laptop.home().resolve(path))));
    }

    /**
     * Gives the classes the lab's mirrors and its stand-in for a pod network. The add-ons are applied, but their images
     * are looked for only in the lab's registry, which lacks them.
     *
     * @param change edits each class's spec further
     */
    public void adaptToTheLab(Consumer<ObjectNode> change) {
        ObjectNode settings = Yaml.sample("self-managed/control-plane-class.yaml")
                .withObject("/spec")
                .retain("os", "downloads", "containerd", "kubelet");
        edit(
                "nodeclasses.yaml",
                text -> Stream.of(text.split("(?m)^---$", -1))
                        .map(Yaml::parse)
                        .map(nodeClass -> {
                            change.accept(Yaml.overlay(nodeClass.withObject("/spec"), settings.deepCopy()));
                            return "---\n" + nodeClass + "\n";
                        })
                        .collect(Collectors.joining()));
        for (String addon : new String[] {"kube-proxy.yaml", "flannel.yaml", "coredns.yaml"}) {
            edit(addon, text -> text.replaceAll("image: [^/]+/", "image: registry.lab/"));
        }
    }
}
