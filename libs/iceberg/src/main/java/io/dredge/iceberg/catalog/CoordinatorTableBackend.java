package io.dredge.iceberg.catalog;

import io.dredge.core.commit.JobFence;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.catalog.CoordinatorClient.Answer;
import io.dredge.iceberg.catalog.CoordinatorClient.TurnExpiredException;
import io.dredge.iceberg.catalog.CoordinatorProtocol.Swap;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.storage.Storage;
import io.dredge.tables.CoordinatorApi;
import io.dredge.tables.MaintenanceTurn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.rest.responses.LoadTableResponseParser;
import org.jspecify.annotations.Nullable;

/** A table in the coordinator's catalog. */
final class CoordinatorTableBackend implements TableBackend {
    private static final int TURNS = 3;

    private final CoordinatorClient coordinator;
    private final CoordinatorApi turns;
    private final UUID key;
    private final String path;
    private final @Nullable JobFence fence;
    private final FileIO io;
    private volatile State state;
    private volatile Map<String, String> turnHeaders = Map.of();

    private record State(TableMetadata metadata, @Nullable String etag) {
        static State of(Answer answer) {
            return new State(LoadTableResponseParser.fromJson(answer.json()).tableMetadata(), answer.etag());
        }
    }

    CoordinatorTableBackend(
            CoordinatorClient coordinator, CoordinatorApi turns, UUID key, @Nullable JobFence fence, Storage storage) {
        this.coordinator = coordinator;
        this.turns = turns;
        this.key = key;
        this.fence = fence;
        io = new StorageFileIO(MetadataEncryption.following(storage, this::current));
        path = "/" + key;
        state = State.of(coordinator.call("GET", path, null, Map.of(), ""));
    }

    @Override
    public TableMetadata current() {
        return state.metadata();
    }

    @Override
    public TableMetadata refresh() {
        String etag = state.etag();
        Answer answer =
                coordinator.call("GET", path, null, etag == null ? Map.of() : Map.of("If-None-Match", etag), "");
        if (answer.status() != 304) {
            state = State.of(answer);
        }
        return current();
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
        List<UpdateRequirement> requirements = new ArrayList<>(UpdateRequirements.forUpdateTable(base, next.changes()));
        // Iceberg asserts nothing of a ref that it removes, and an aged-out branch may have been written since.
        for (MetadataUpdate change : next.changes()) {
            if (change instanceof MetadataUpdate.RemoveSnapshotRef removal) {
                SnapshotRef ref = base.ref(removal.name());
                requirements.add(new UpdateRequirement.AssertRefSnapshotID(
                        removal.name(), ref == null ? null : ref.snapshotId()));
            }
        }
        change(path, UpdateTableRequestParser.toJson(new UpdateTableRequest(requirements, next.changes())));
    }

    @Override
    public void replace(TableMetadata base, TableMetadata next, Collection<String> retired) {
        swap(new Swap(base.metadataFileLocation(), TableBackend.withoutLog(next), retired));
    }

    @Override
    public boolean retire(TableMetadata base, Collection<String> files) {
        swap(new Swap(base.metadataFileLocation(), null, files));
        return true;
    }

    private void swap(Swap swap) {
        change(path + "/swap", CoordinatorClient.json(swap));
    }

    private void change(String route, String body) {
        try {
            State changed = State.of(coordinator.call("POST", route, fence, turnHeaders, body));
            if (!changed.metadata().metadataFileLocation().equals(current().metadataFileLocation())) {
                state = changed;
            }
        } catch (DredgeException e) {
            throw e.code().isTransient() ? new CommitStateUnknownException(e) : e;
        }
    }

    @Override
    public void inTurn(Runnable commit) {
        for (int turn = 1; ; turn++) {
            try {
                runInTurn(commit, true);
                return;
            } catch (TurnExpiredException | DredgeException e) {
                if (!(e instanceof TurnExpiredException || e.getCause() instanceof TurnExpiredException)) {
                    throw e;
                }
                if (turn == TURNS) {
                    throw new DredgeException(
                            ErrorCode.UNAVAILABLE, "The commit takes longer than the table's writers can wait");
                }
            }
        }
    }

    @Override
    public void inNextTurn(Runnable commit) {
        runInTurn(commit, false);
    }

    private void runInTurn(Runnable commit, boolean behindWriters) {
        if (!turnHeaders.isEmpty()) {
            commit.run();
            return;
        }
        try (MaintenanceTurn turn = MaintenanceTurn.await(turns, key, fence, behindWriters)) {
            turnHeaders = Map.of(
                    CoordinatorProtocol.TURN_HEADER,
                    turn.id().toString(),
                    CoordinatorProtocol.ONLY_IN_TURN_HEADER,
                    Boolean.toString(turn.writerWaits()));
            refresh();
            commit.run();
        } finally {
            turnHeaders = Map.of();
        }
    }

    @Override
    public FileIO io() {
        return io;
    }
}
