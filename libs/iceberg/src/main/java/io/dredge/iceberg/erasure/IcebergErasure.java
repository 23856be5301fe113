package io.dredge.iceberg.erasure;

import io.dredge.core.erasure.*;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.IcebergContext;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

public record IcebergErasure(IcebergContext context) implements Erasable {
    @Override
    public List<Column> columns() {
        return Columns.of(context.metadata());
    }

    @Override
    public String state() {
        return context.metadata().metadataFileLocation();
    }

    @Override
    public Findings search(Search search) {
        throw unsupported();
    }

    @Override
    public Findings searchThoroughly(Search search) {
        throw unsupported();
    }

    @Override
    public Findings searchSince(Search search, long mark) {
        throw unsupported();
    }

    @Override
    public Replacement rewrite(Search search, Holder holder) {
        throw unsupported();
    }

    @Override
    public List<Replacement> commit(Search search, long mark, List<Replacement> done, Consumer<Set<String>> retiring) {
        throw unsupported();
    }

    @Override
    public Verdict inspect(Search search, Stray stray) {
        throw unsupported();
    }

    private static DredgeException unsupported() {
        return new DredgeException(ErrorCode.UNSUPPORTED, "Iceberg tables cannot be erased from yet");
    }
}
