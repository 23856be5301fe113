package io.dredge.standalone.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.store.Json;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TextFormatterTest {
    @Test
    void anOutlineNestsAndLeavesOutWhatIsEmpty() {
        JsonNode answer = Json.MAPPER.readTree("""
                {"score": 41, "none": null, "empty": [], "at": "2027-01-02T03:04:05.678901Z", "tags": ["a", "b"],
                 "findings": [{"code": "small_files", "gain": {"bytesRead": 1572864}}]}""");

        assertThat(TextFormatter.outline(answer))
                .containsExactly(
                        "score: 41",
                        "at: 2027-01-02T03:04:05Z",
                        "tags:",
                        "  - a",
                        "  - b",
                        "findings:",
                        "  - code: small_files",
                        "    gain:",
                        "      bytesRead: 1.5MB");
    }

    @Test
    void aTableAlignsItsColumnsAndMarksMissingValues() {
        JsonNode items = Json.MAPPER.readTree("""
                [{"id": "lake.a.100%s", "counts": {"bytes": 10}}, {"id": "b"}]""");

        assertThat(TextFormatter.table(items, "id", "size=counts/bytes"))
                .containsExactly("ID            SIZE", "lake.a.100%s  10B", "b             -");
    }

    @Test
    void controlCharactersAreSpelledOut() {
        assertThat(TextFormatter.printable("a\033[2J\nb$1")).isEqualTo("a\\" + "u001b[2J\\" + "u000ab$1");
    }

    @Property(seed = "1", tries = 200)
    void noValueBreaksItsLine(@ForAll String name, @ForAll String value) {
        assertThat(TextFormatter.outline(Json.MAPPER.createObjectNode().put(name, value)))
                .singleElement()
                .matches(line -> line.chars().noneMatch(Character::isISOControl));
    }
}
