package io.dredge.rewrite.column;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.rewrite.encoding.PlainValues;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The shortcuts to a page's bounds, on values that share long starts and are starts of each other. */
class PageBoundsTest {
    private static final byte[] ALPHABET = {0, 1, 127, -128, -1};

    @ParameterizedTest
    @EnumSource(names = {"BYTES", "DECIMAL"})
    void areTheLeastAndTheGreatestValue(ValueOrder order) {
        for (int seed = 0; seed < 400; seed++) {
            Random random = new Random(seed);
            int width = random.nextBoolean() ? PlainValues.VARIABLE : 1 + random.nextInt(20);
            byte[] common = letters(40, random);
            int leastShared = random.nextInt(24);
            PlainValues entries = new PlainValues(width);
            IdPageBounds ofIds = new IdPageBounds(order);
            for (int page = 0; page < 5; page++, leastShared -= random.nextInt(3)) {
                for (int added = 1 + random.nextInt(40); added > 0; added--) {
                    int shared = Math.max(0, leastShared) + random.nextInt(12);
                    byte[] value = letters(width == PlainValues.VARIABLE ? shared + random.nextInt(4) : width, random);
                    System.arraycopy(common, 0, value, 0, Math.min(shared, value.length));
                    entries.add(value, 0, value.length);
                }
                int[] ids = random.ints(1 + random.nextInt(1 << random.nextInt(12)), 0, entries.count())
                        .toArray();
                List<byte[]> sorted = Arrays.stream(ids)
                        .mapToObj(entries::toBytes)
                        .sorted(order::compare)
                        .toList();
                PlainValues plain = new PlainValues(width);
                plain.addPicked(entries, ids, 0, ids.length);

                for (ValueBounds bounds :
                        List.of(ofIds.of(entries, ids, ids.length), ValueBounds.of(order, plain, null, ids.length))) {
                    assertThat(order.compare(bounds.lower(), sorted.get(0)))
                            .as("seed " + seed)
                            .isZero();
                    assertThat(order.compare(bounds.upper(), sorted.get(ids.length - 1)))
                            .as("seed " + seed)
                            .isZero();
                }
            }
        }
    }

    private static byte[] letters(int length, Random random) {
        byte[] letters = new byte[length];
        for (int i = 0; i < length; i++) {
            letters[i] = ALPHABET[random.nextInt(ALPHABET.length)];
        }
        return letters;
    }
}
