package io.dredge.iceberg.erasure;

import io.dredge.core.erasure.Holder;
import io.dredge.core.erasure.Replacement;
import io.dredge.formats.StepJson;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.FileContent;

/** Writes a data file or an equality delete file again. Position deletes wait for the commit, which knows what moved. */
record FileRewrite(Site site) {

    /** Empty where no file takes the holder's place. */
    static Optional<NewFile> outputOf(Replacement replacement) {
        return replacement.location() == null
                ? Optional.empty()
                : Optional.of(StepJson.read(replacement.detail(), NewFile.class));
    }

    /** A data file that loses every row leaves an empty one, since a stream's offset counts a snapshot's files. */
    Replacement rewrite(Holder holder) {
        Held held = Held.of(holder);
        Set<Integer> columns = new HashSet<>();
        StoredColumns.Edit edit = new StoredColumns.Edit(
                held.rows(), Held.unpack(held.removed()), Held.unpack(held.blanked()), columns, held.firstRowId());
        boolean data = held.content() == FileContent.DATA;
        if (!held.kept() || held.content() == FileContent.POSITION_DELETES || (!data && edit.remaining() == 0)) {
            return new Replacement(holder, null, "");
        }
        StoredColumns stored = site.open(holder.location(), held.format(), holder.bytes());
        if (data) {
            site.wanted().search().declaration().columnsToBlank().forEach(id -> columns.add(Integer.valueOf(id)));
        } else {
            columns.addAll(stored.leaves());
            held.equalityIds().forEach(columns::remove);
        }
        NewFile written = stored.copy(
                edit,
                new Headers(site.wanted()).clean(stored.header()),
                site.locationFor(holder.location(), held.format(), edit.remaining() == 0));
        return new Replacement(holder, written.location(), StepJson.write(written));
    }
}
