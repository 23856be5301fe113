package io.dredge.coordinator.commit;

import io.dredge.coordinator.rest.RequestOutcomeStore;
import io.dredge.coordinator.table.MetadataFile;
import io.dredge.coordinator.table.MetadataFiles;
import io.dredge.service.errors.FailureClassifier;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Removes the metadata files of commits that certainly never landed. In storage such a file looks just like that of a
 * commit which a restore of the database lost, and cleanup would keep all that it names.
 *
 * <p>A commit is recorded before its file is written, and lands only by removing that record. So a record that is still
 * there proves that its commit has not landed, unless a restore brought it back. None can: the table is unlogged, a
 * row from a dump is known by its transaction id, and a record from before a restart, as in a copy of the stopped
 * server's folder, lets no commit land.
 */
@Component
public class UncommittedMetadataCleaner {
    private static final Logger LOG = LoggerFactory.getLogger(UncommittedMetadataCleaner.class);

    /** A record that has not been renewed for this long is that of a coordinator which has stopped. */
    private static final Duration LEASE = Duration.ofSeconds(30);

    private final JdbcClient jdbc;
    private final MetadataFiles files;
    private final RequestOutcomeStore receipts;
    private final UnknownCommitResolver unanswered;

    /** The files of the commits that this coordinator is working on. */
    private final Set<String> underWay = ConcurrentHashMap.newKeySet();

    /** Files that this coordinator gave up and could not delete. A crash of PostgreSQL loses their records. */
    private final Set<String> undeleted = ConcurrentHashMap.newKeySet();

    UncommittedMetadataCleaner(
            JdbcClient jdbc, MetadataFiles files, RequestOutcomeStore receipts, UnknownCommitResolver unanswered) {
        this.jdbc = jdbc;
        this.files = files;
        this.receipts = receipts;
        this.unanswered = unanswered;
    }

    /**
     * Writes the file that follows {@code base}, or a table's first. Call it outside a transaction, and end the commit
     * with {@link #release}, {@link #discard} or {@link #settleLater}.
     */
    public MetadataFile write(TableMetadata next, @Nullable MetadataFile base) {
        MetadataFile file = files.next(next, base == null ? null : base.location());
        jdbc.sql("insert into pending_commit (metadata_location) values (?)")
                .param(file.location())
                .update();
        underWay.add(file.location());
        try {
            files.store(file);
        } catch (RuntimeException | Error e) {
            release(file.location());
            undeleted.add(file.location());
            throw e;
        }
        return file;
    }

    /**
     * Within the commit's transaction. It also stores the commit's receipts, each for its own time. Returns false if
     * the commit has been given up or one of the receipts exists: roll back then.
     */
    public boolean land(MetadataFile file, Map<UUID, Duration> kept) {
        Map<UUID, Duration> all = new HashMap<>(kept);
        all.put(unanswered.receiptOf(file.location()), UnknownCommitResolver.RECEIPT_KEPT);
        int records = jdbc.sql("""
                        delete from pending_commit
                        where metadata_location = ? and not abandoned
                            and server_started_at = pg_postmaster_start_time()""").param(file.location()).update();
        return records == 1 && receipts.addAll(all);
    }

    /** Stops renewing the record of a commit, as when it has landed. */
    public void release(String location) {
        underWay.remove(location);
    }

    /** For a commit that PostgreSQL was told to commit, and did not answer. */
    public void settleLater(String location) {
        release(location);
        unanswered.add(location);
    }

    /** Deletes the file of a commit that will never land, now or in a later sweep. It needs no database. */
    public void discard(String location) {
        release(location);
        undeleted.add(location);
        if (files.discard(location)) {
            undeleted.remove(location);
        }
    }

    /** Apart from the sweep, which slow storage delays just when commits are slow. */
    @Scheduled(initialDelay = 5, fixedDelay = 5, timeUnit = TimeUnit.SECONDS)
    void renew() {
        if (underWay.isEmpty()) {
            return;
        }
        try {
            jdbc.sql("""
                            update pending_commit set began_at = now(), written_by = pg_current_xact_id()::xid
                            where metadata_location in (select metadata_location from pending_commit
                                where metadata_location = any (?) and not abandoned and xmin = written_by
                                for update skip locked)""").param(underWay.toArray(String[]::new)).update();
        } catch (RuntimeException e) {
            LOG.debug("The records of commits under way could not be renewed", FailureClassifier.forLog(e));
        }
    }

    @Scheduled(initialDelay = 1, fixedDelay = 10, timeUnit = TimeUnit.SECONDS)
    void sweep() {
        try {
            sweep(LEASE);
        } catch (RuntimeException e) {
            LOG.debug("The files of abandoned commits wait for the next sweep", FailureClassifier.forLog(e));
        }
    }

    void sweep(Duration olderThan) {
        undeleted.forEach(this::discard);
        unanswered.settle(this::discard);
        // Once this statement has committed, none of these commits can land.
        jdbc.sql("""
                        with restored as (delete from pending_commit where not abandoned and not xmin = written_by)
                        update pending_commit set abandoned = true
                        where abandoned or (xmin = written_by and (began_at <= now() - make_interval(secs => ?)
                            or server_started_at <> pg_postmaster_start_time()))
                        returning metadata_location""").param(olderThan.toSeconds()).query((row, number) -> row.getString(1)).list().stream()
                .filter(files::discard)
                .forEach(location -> jdbc.sql("delete from pending_commit where metadata_location = ?")
                        .param(location)
                        .update());
    }
}
