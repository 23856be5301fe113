package io.dredge.delta.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.delta.actions.DeltaLogJson;
import io.dredge.delta.actions.LogAction;
import io.dredge.delta.actions.MetadataAction;
import io.dredge.delta.actions.ProtocolAction;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.LogReader;
import io.dredge.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class VersionCompatibilityTest {
    private static final String INT = "'integer'";
    private static final String ID = column("id", INT, "");

    @TempDir
    Path folder;

    private record Definition(String mapping, List<String> features, String columns) {}

    /** @param obstacle empty if the earlier files fit */
    private record Case(Definition then, Definition now, String obstacle) {}

    static Stream<Case> changes() {
        String widened = "'delta.typeChanges':[{'fromType':'integer','toType':'long','fieldPath':'%s'}]";
        String identity = "'delta.identity.start':1,'delta.identity.step':1,'delta.identity.highWaterMark':";
        String length = "'__CHAR_VARCHAR_TYPE_STRING':'varchar(%d)'";
        return Stream.of(
                retyped(list(INT, true), list("'string'", true), "", "changed from int to string"),
                retyped(map(INT, INT), map(INT, "'long'"), "", "changed from int to long"),
                retyped(map(INT, INT), map(INT, "'long'"), widened.formatted("value"), ""),
                retyped(map(INT, INT), map("'long'", INT), widened.formatted("value"), "changed from"),
                retyped(list(INT, true), list(list(INT, true), true), "", "changed from int to list<int>"),
                retyped(list(INT, true), list(INT, false), "", "no longer hold nulls"),
                retyped(list(INT, false), list(INT, true), "", ""),
                retyped(list(struct(ID), true), list(struct(column("id", "'date'", "")), true), "", "changed from"),
                retyped(list(struct(ID), true), list(struct(ID + "," + column("b", INT, "")), true), "", ""),
                retyped("'short'", INT, "", ""),
                retyped(INT, "'short'", "", "changed from"),
                retyped("'timestamp'", "'timestamp_ntz'", "", "changed from"),
                retyped(INT, INT, "'delta.generationExpression':'1'", "new rule"),
                retyped("'string'", "'string'", length.formatted(3), "new rule"),
                ruled(length.formatted(3), length.formatted(10), ""),
                ruled(length.formatted(10), length.formatted(3), "new rule"),
                ruled(identity + 5, identity + 9, ""),
                ruled(identity + 5, identity + 2, "new rule"),
                new Case(plain(ID, column("a", INT, "")), plain(ID), "a is gone"),
                new Case(plain(ID), plain(ID, column("a", INT, "").replace("true", "false")), "must have a value"),
                new Case(mapped("name", "a=x=1", "b=y=2"), mapped("name", "c=x=1", "a=z=3"), ""),
                new Case(mapped("name", "a=x=1"), mapped("name", "a=y=2"), "a is gone"),
                new Case(mapped("name", "a=x=1", "b=y=2"), mapped("name", "a=x=1", "b=z=3"), "b was replaced"),
                new Case(mapped("id", "a=x=1", "b=y=2"), mapped("id", "a=x=2", "b=y=1"), "another id"),
                new Case(mapped("id", "a=x=1", "b=y=2"), mapped("id", "a=x=1", "c=z=2"), "c was replaced"),
                new Case(plain(ID), mapped("name", "id=id=1"), ""),
                new Case(plain(ID), mapped("id", "id=id=1"), "column mapping"),
                new Case(mapped("name", "id=id=1"), plain(ID), "column mapping"),
                new Case(
                        new Definition("none", List.of("deletionVectors"), ID),
                        plain(ID),
                        "deletionVectors was dropped"),
                new Case(new Definition("none", List.of("v2Checkpoint"), ID), plain(ID), ""));
    }

    @ParameterizedTest
    @MethodSource("changes")
    void earlierFilesFitOnlyIfTheyReadAsTheyDid(Case change) throws IOException {
        commit(0, change.then());
        commit(1, change.now());
        DeltaLog log = DeltaLog.open(new LogReader(new LocalStorage()), "file://" + folder);

        Optional<String> obstacle = new VersionCompatibility(log.at(0), log.head()).obstacle();

        assertThat(obstacle.isEmpty())
                .as(obstacle.toString())
                .isEqualTo(change.obstacle().isEmpty());
        assertThat(obstacle.orElse("")).contains(change.obstacle());
    }

    private void commit(int version, Definition table) throws IOException {
        MetadataAction metadata = new MetadataAction(
                "t",
                null,
                null,
                DeltaLogJson.object(),
                struct(table.columns()).replace('\'', '"'),
                List.of(),
                Map.of("delta.columnMapping.mode", table.mapping()),
                null);
        Files.write(
                Files.createDirectories(folder.resolve("_delta_log")).resolve("%020d.json".formatted(version)),
                List.of(
                        LogAction.line("protocol", new ProtocolAction(3, 7, table.features(), table.features())),
                        LogAction.line("metaData", metadata)));
    }

    private static Case retyped(String from, String to, String metadata, String obstacle) {
        return new Case(plain(ID, column("c", from, "")), plain(ID, column("c", to, metadata)), obstacle);
    }

    private static Case ruled(String then, String now, String obstacle) {
        return new Case(plain(column("c", INT, then)), plain(column("c", INT, now)), obstacle);
    }

    private static Definition plain(String... columns) {
        return new Definition("none", List.of(), String.join(",", columns));
    }

    /** @param columns each as {@code name=physical name=id} */
    private static Definition mapped(String mode, String... columns) {
        List<String> fields = Stream.of(columns)
                .map(column -> column.split("=", -1))
                .map(parts -> column(
                        parts[0],
                        INT,
                        "'delta.columnMapping.physicalName':'%s','delta.columnMapping.id':%s"
                                .formatted(parts[1], parts[2])))
                .toList();
        return new Definition(mode, List.of("columnMapping"), String.join(",", fields));
    }

    private static String column(String name, String type, String metadata) {
        return "{'name':'%s','type':%s,'nullable':true,'metadata':{%s}}".formatted(name, type, metadata);
    }

    private static String struct(String columns) {
        return "{'type':'struct','fields':[" + columns + "]}";
    }

    private static String list(String element, boolean nulls) {
        return "{'type':'array','elementType':%s,'containsNull':%s}".formatted(element, nulls);
    }

    private static String map(String key, String value) {
        return "{'type':'map','keyType':%s,'valueType':%s,'valueContainsNull':true}".formatted(key, value);
    }
}
