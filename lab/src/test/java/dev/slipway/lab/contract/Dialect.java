package dev.slipway.lab.contract;

import java.util.List;

/**
 * One cloud's words for what the contract does to it.
 *
 * @param launch the lab's name for the call that makes the instance itself; likewise {@code list} and {@code terminate}
 * @param quota an error that refuses a launch for the account's limit; likewise the next two
 * @param sdkPackages prefixes of the SDK's class names
 */
public record Dialect(
        String launch,
        String list,
        String terminate,
        Refusal quota,
        Refusal configuration,
        Refusal denial,
        List<String> sdkPackages) {
    public record Refusal(String code, int status) {}
}
