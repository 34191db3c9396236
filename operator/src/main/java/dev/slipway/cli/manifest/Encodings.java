package dev.slipway.cli.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** UTF-8, or UTF-16 with a byte-order mark. */
final class Encodings {
    private static final char REPLACEMENT = '\uFFFD';

    private Encodings() {}

    static String decode(byte[] bytes, Warnings warnings) {
        String start = HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 3));
        if (start.startsWith("fffe") || start.startsWith("feff")) {
            return new String(bytes, StandardCharsets.UTF_16);
        }
        int mark = start.equals("efbbbf") ? 3 : 0;
        String text = new String(bytes, mark, bytes.length - mark, UTF_8);
        int suspect = text.indexOf(REPLACEMENT);
        if (suspect >= 0 && !isUtf8(bytes)) {
            int line = 1
                    + (int) text.chars()
                            .limit(suspect)
                            .filter(each -> each == '\n')
                            .count();
            if (mark > 0) {
                throw new UnreadableException(
                        line, "this is not UTF-8, as the byte-order mark says; save the file as UTF-8");
            }
            warnings.add(line, "this is not UTF-8, and kubectl would replace the characters; save the file as UTF-8");
        }
        return text;
    }

    private static boolean isUtf8(byte[] bytes) {
        try {
            UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes));
            return true;
        } catch (CharacterCodingException e) {
            return false;
        }
    }
}
