package dev.slipway.lab.aws;

import static dev.slipway.lab.TestCloud.assertRefused;
import static dev.slipway.lab.TestCloud.request;
import static dev.slipway.lab.TestCloud.tagged;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.slipway.lab.TestCloud;
import dev.slipway.lab.admin.InstanceDetail;
import dev.slipway.lab.core.State;
import dev.slipway.lab.core.Transition;
import dev.slipway.lab.core.Volume;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import software.amazon.awssdk.services.ec2.model.BlockDeviceMapping;
import software.amazon.awssdk.services.ec2.model.RunInstancesRequest;

class LaunchTest {
    @RegisterExtension
    final TestCloud cloud = new TestCloud();

    @Test
    void describesWhatWasLaunched() {
        String id = cloud.launch(request("a")
                .tagSpecifications(tagged(Map.of("slipway.dev/machine", "a", "note", "<b> & \"é\"")))
                .securityGroupIds("sg-0a000000000000001")
                .iamInstanceProfile(profile -> profile.name("nodes"))
                .userData(Base64.getEncoder().encodeToString("hello".getBytes(UTF_8)))
                .metadataOptions(options -> options.httpTokens("required")));
        cloud.awaitState(id, State.RUNNING);

        var instance = cloud.describe(id);
        assertThat(instance.state().code()).isEqualTo(16);
        assertThat(instance.placement().availabilityZone()).isEqualTo("eu-west-1a");
        assertThat(instance.privateDnsName()).isEqualTo("ip-127-1-0-10.eu-west-1.compute.internal");
        assertThat(instance.networkInterfaces()
                        .get(0)
                        .privateIpAddresses()
                        .get(0)
                        .privateIpAddress())
                .isEqualTo(instance.privateIpAddress());
        assertThat(instance.launchTime()).isBeforeOrEqualTo(Instant.now());
        assertThat(instance.tags()).anyMatch(tag -> tag.value().equals("<b> & \"é\""));
        InstanceDetail detail = cloud.admin.details("a").get(0);
        assertThat(detail.userData()).isEqualTo("hello");
        assertThat(detail.clientToken()).isEqualTo("a");
        assertThat(detail.metadataOptions()).containsEntry("HttpTokens", "required");
        assertThat(detail.history()).map(Transition::state).containsExactly(State.PENDING, State.RUNNING);
    }

    @Test
    void aRepeatedTokenReturnsTheSameInstanceButOnlyInItsZone() {
        String id = cloud.launch("a");
        assertThat(cloud.launch("a")).isEqualTo(id);
        assertThat(cloud.launch(request("a").subnetId(TestCloud.SUBNET_B))).isNotEqualTo(id);
        assertThat(cloud.admin.instances()).hasSize(2);
    }

    @Test
    void aTokenRefusesOtherParameters() {
        cloud.launch("a");
        assertRefused(
                400,
                "IdempotentParameterMismatch",
                () -> cloud.launch(request("a").userData("aGk=")));
    }

    @Test
    void aTokenIsBoundEvenByACapacityFailure() {
        cloud.admin.inject(Fault.of(FaultKind.NO_CAPACITY).times(1));
        assertRefused(500, "InsufficientInstanceCapacity", () -> cloud.launch("a"));
        assertRefused(
                400,
                "IdempotentParameterMismatch",
                () -> cloud.launch(request("a").instanceType("m6i.large")));
        assertThat(cloud.launch("a")).startsWith("i-");
    }

    @Test
    void theTokenOfATerminatedInstanceLaunchesNothing() {
        cloud.terminate(cloud.launch("a"));
        assertRefused(400, "IdempotentInstanceTerminated", () -> cloud.launch("a"));
    }

    @Test
    void takesUserDataAndTagsUpToTheirLimits() {
        Map<String, String> tags = tags(49);
        tags.put("k".repeat(128), "v".repeat(256));
        String id = cloud.launch(request("a").userData(zeros(16_384)).tagSpecifications(tagged(tags)));
        assertThat(cloud.describe(id).tags()).hasSize(50);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badLaunches")
    void refusesAndLaunchesNothing(String what, String code, RunInstancesRequest.Builder request) {
        assertRefused(400, code, () -> cloud.launch(request));
        assertThat(cloud.admin.details()).as(what).isEmpty();
    }

    static Stream<Arguments> badLaunches() {
        String invalid = "InvalidParameterValue";
        return Stream.of(
                arguments("large user data", invalid, request("a").userData(zeros(16_385))),
                arguments("user data not in base64", invalid, request("a").userData("#!/bin/sh")),
                arguments("long token", invalid, request("a").clientToken("t".repeat(65))),
                arguments("51 tags", "TagLimitExceeded", request("a").tagSpecifications(tagged(tags(51)))),
                arguments("long key", invalid, request("a").tagSpecifications(tagged(Map.of("k".repeat(129), "")))),
                arguments("long value", invalid, request("a").tagSpecifications(tagged(Map.of("k", "v".repeat(257))))),
                arguments("reserved key", invalid, request("a").tagSpecifications(tagged(Map.of("aws:x", "")))),
                arguments(
                        "slash in a metadata tag",
                        invalid,
                        request("a").metadataOptions(options -> options.instanceMetadataTags("enabled"))),
                arguments("unknown image", "InvalidAMIID.NotFound", request("a").imageId("ami-0abc1234")),
                arguments(
                        "malformed image",
                        "InvalidAMIID.Malformed",
                        request("a").imageId("ubuntu")),
                arguments("unknown type", invalid, request("a").instanceType("m7i.enormous")),
                arguments("wrong architecture", invalid, request("a").instanceType("m7g.large")),
                arguments(
                        "unknown subnet",
                        "InvalidSubnetID.NotFound",
                        request("a").subnetId("subnet-0abc1234")),
                arguments(
                        "zone of another subnet",
                        invalid,
                        request("a").placement(placement -> placement.availabilityZone("eu-west-1b"))),
                arguments("unknown group", "InvalidGroup.NotFound", request("a").securityGroupIds("sg-0abc1234")),
                arguments("unknown profile", invalid, request("a").iamInstanceProfile(profile -> profile.name("none"))),
                arguments(
                        "small root volume",
                        "InvalidBlockDeviceMapping",
                        request("a").blockDeviceMappings(disk("/dev/xvda", 7, true))));
    }

    @Test
    void leavesVolumesBehindUnlessToldToDeleteThem() {
        cloud.terminate(cloud.launch(
                request("a").blockDeviceMappings(disk("/dev/xvdb", 20, true), disk("/dev/xvdc", 30, null))));
        assertThat(cloud.admin.leftoverVolumes()).map(Volume::device).containsExactly("/dev/xvdc");
        assertThat(cloud.ec2.describeVolumes().volumes())
                .map(volume -> volume.size() + " " + volume.stateAsString())
                .containsExactly("30 available");
    }

    private static BlockDeviceMapping disk(String device, int size, Boolean deleteOnTermination) {
        return BlockDeviceMapping.builder()
                .deviceName(device)
                .ebs(ebs -> ebs.volumeSize(size).deleteOnTermination(deleteOnTermination))
                .build();
    }

    private static String zeros(int size) {
        return Base64.getEncoder().encodeToString(new byte[size]);
    }

    private static Map<String, String> tags(int count) {
        return new HashMap<>(IntStream.range(0, count).boxed().collect(Collectors.toMap(i -> "k" + i, i -> "v")));
    }
}
