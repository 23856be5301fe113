package io.dredge.tables.contract;

import static io.dredge.tables.contract.Person.people;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What every part of the contract works with. */
interface ContractFixture {
    /** A table that is empty at the start of each test. */
    LibraryTable table();

    Maintenance dredge();

    /** The folder that holds the table, and nothing else. */
    Path folder();

    boolean supports(Capability capability);

    /** Writes the ids 0 to 19 in two commits of two files each, and returns the two versions. */
    default List<String> fill() {
        return List.of(table().append(people(0, 10)), table().append(people(10, 20)));
    }

    default List<Path> storedFiles() {
        try (Stream<Path> files = Files.walk(folder())) {
            return files.filter(Files::isRegularFile).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    default void assertFails(ErrorCode code, Runnable call) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        DredgeException.class,
                        e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code));
    }

    /** The table holds these rows, and its library can still write to it. */
    default void assertRowsAndWritable(List<Person> expected) {
        assertThat(table().rows()).isEqualTo(expected);
        table().append(people(100, 101));
        assertThat(table().rows())
                .isEqualTo(Stream.concat(expected.stream(), Stream.of(Person.of(100)))
                        .toList());
    }

    /** Lets storage fail as soon as the work's commit has landed. That must not be reported as a refusal. */
    default void failAfterCommit(Consumer<Maintenance> work) {
        String before = table().version();
        Maintenance failing = dredge().on(OutageAfterCommit.of(table()::isCommitFile));
        assertThatThrownBy(() -> work.accept(failing))
                .isInstanceOfSatisfying(
                        DredgeException.class,
                        e -> assertThat(e.code().isTransient()).as(e.toString()).isTrue());
        assertThat(table().version()).as("the version after the commit").isNotEqualTo(before);
    }

    static Path path(String location) {
        return Path.of(Locations.path(Locations.canonical(location)));
    }
}
