package io.dredge.tables.contract;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A row of the tables that the contract runs on. The key is {@code id}, and {@code region} is the partition column. */
public record Person(
        long id, @Nullable String email, @Nullable String customer, Instant seen, String region) {
    public static final List<String> COLUMNS = List.of("id", "email", "customer", "seen", "region");
    private static final Instant FIRST_DAY = Instant.parse("2026-01-01T00:00:00Z");

    /** Even ids are in the region {@code eu} and odd ones in {@code us}. Each id was seen a day after the one before. */
    public static Person of(long id) {
        return new Person(
                id,
                "p%04d@example.com".formatted(id),
                "customer-%04d".formatted(id),
                FIRST_DAY.plus(Duration.ofDays(id)),
                id % 2 == 0 ? "eu" : "us");
    }

    /** The ids from {@code from} up to, but not including, {@code to}, apart from {@code except}. */
    public static List<Person> people(long from, long to, long... except) {
        return LongStream.range(from, to)
                .filter(id -> LongStream.of(except).noneMatch(other -> other == id))
                .mapToObj(Person::of)
                .toList();
    }

    public static Collection<List<Person>> byRegion(List<Person> people) {
        return people.stream()
                .collect(Collectors.groupingBy(Person::region, TreeMap::new, Collectors.toList()))
                .values();
    }

    public static List<Person> sorted(List<Person> people) {
        return people.stream().sorted(Comparator.comparingLong(Person::id)).toList();
    }

    public long seenMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, seen);
    }
}
