package io.dredge.benchmarks.fleet;

import io.dredge.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Counts what Dredge asks of its embedded PostgreSQL, from the server's log. Its own connection is not logged. */
final class StatementLog {
    /** The prefix holds the virtual transaction id, and the real one once the transaction has written. */
    private static final Pattern STATEMENT = Pattern.compile("(?m)^(\\d+/\\d+) \\d+ LOG:  (?:execute|statement)");

    private final Path log;
    private final JdbcClient jdbc;

    /** @param writes the transactions that changed or locked a row, and so waited for the disk */
    record Counts(long statements, long transactions, long writes) {}

    record Mark(long position, long transactionId) {}

    StatementLog(Path folder) {
        log = folder.resolve("postgres.log");
        var database = new EmbeddedPostgres(folder).database();
        jdbc = JdbcClient.create(
                new SingleConnectionDataSource(database.url(), database.user(), database.password(), true));
        jdbc.sql("set log_statement = 'none'").update();
        jdbc.sql("alter system set log_line_prefix = '%v %x '").update();
        jdbc.sql("alter system set log_statement = 'all'").update();
        jdbc.sql("select pg_reload_conf()").query().singleValue();
    }

    JdbcClient jdbc() {
        return jdbc;
    }

    Mark mark() {
        return new Mark(
                log.toFile().length(),
                jdbc.sql("select pg_current_xact_id()::text::bigint")
                        .query(Long.class)
                        .single());
    }

    Counts since(Mark start) {
        Mark end = mark();
        byte[] text = new byte[Math.toIntExact(end.position() - start.position())];
        try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "r")) {
            file.seek(start.position());
            file.readFully(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        long statements = 0;
        Set<String> transactions = new HashSet<>();
        for (Matcher line = STATEMENT.matcher(new String(text, StandardCharsets.UTF_8)); line.find(); statements++) {
            transactions.add(line.group(1));
        }
        return new Counts(statements, transactions.size(), end.transactionId() - start.transactionId() - 1);
    }
}
