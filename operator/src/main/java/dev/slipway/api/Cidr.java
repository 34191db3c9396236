package dev.slipway.api;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;

/** A range of IP addresses. */
public record Cidr(BigInteger first, int prefix, int bits) {
    private static final String V4 =
            "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])([.](25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])){3}";
    private static final String V6 = "[0-9A-Fa-f]{0,4}(:[0-9A-Fa-f]{0,4}){2,7}";
    private static final int SMALLEST_HOST_BITS = 4;

    /** @throws InvalidInputException naming the field */
    public static Cidr parse(String text, String field) {
        InvalidInputException malformed =
                new InvalidInputException(field, "must be a range such as 10.96.0.0/12 or fd00:10:96::/112");
        // Anything but a literal would be looked up as a name.
        if (!text.matches("(" + V4 + "|" + V6 + ")/[0-9]{1,3}")) {
            throw malformed;
        }
        String address = text.substring(0, text.indexOf('/'));
        int prefix = Integer.parseInt(text.substring(address.length() + 1));
        byte[] bytes;
        try {
            bytes = InetAddress.getByName(address.contains(":") ? "[" + address + "]" : address)
                    .getAddress();
        } catch (UnknownHostException e) {
            throw malformed;
        }
        Cidr range = new Cidr(new BigInteger(1, bytes), prefix, bytes.length * Byte.SIZE);
        if (range.hostBits() < SMALLEST_HOST_BITS) {
            throw new InvalidInputException(field, "must be /" + (range.bits - SMALLEST_HOST_BITS) + " or larger");
        }
        BigInteger start = range.first.shiftRight(range.hostBits()).shiftLeft(range.hostBits());
        if (!start.equals(range.first)) {
            throw new InvalidInputException(
                    field,
                    "must begin at its first address: write " + new Cidr(start, prefix, range.bits).address(0) + "/"
                            + prefix);
        }
        return range;
    }

    public int hostBits() {
        return bits - prefix;
    }

    public boolean overlaps(Cidr other) {
        int shift = Math.max(hostBits(), other.hostBits());
        return bits == other.bits && first.shiftRight(shift).equals(other.first.shiftRight(shift));
    }

    public String address(int index) {
        byte[] digits = first.add(BigInteger.valueOf(index)).setBit(bits).toByteArray();
        try {
            return InetAddress.getByAddress(Arrays.copyOfRange(digits, 1, digits.length))
                    .getHostAddress();
        } catch (UnknownHostException e) {
            throw new IllegalStateException("an address has 4 or 16 bytes", e);
        }
    }
}
