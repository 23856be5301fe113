package io.dredge.delta.erasure;

import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.SearchScope;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.erasure.DeltaTableSearch.Planned;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.schema.DeltaSchema;
import io.dredge.storage.Storage;
import io.dredge.tables.StepJson;
import io.dredge.tables.erasure.FilterableFiles;
import io.dredge.tables.erasure.GroupedSearch;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** What the scan of a Delta file depends on. A deletion vector is not among it, since a scan reads the hidden rows. */
record DeltaFilterableFiles(DeltaLog log, DeltaSubjectMatcher subjectMatcher, SearchScope scope)
        implements FilterableFiles<Planned> {
    @Override
    public IdentitySearch search() {
        return subjectMatcher.search();
    }

    @Override
    public Storage storage() {
        return log.head().storage();
    }

    @Override
    public List<TableFolder> folders() {
        return List.of(TableFolder.of(log.root()));
    }

    @Override
    public String reading() {
        DeltaSchema schema = log.head().schema();
        List<String> namesById = schema.fields()
                .filter(field -> schema.isMappedById())
                .map(field -> field.id() + " " + field.physicalName())
                .toList();
        return StepJson.write(List.of(subjectMatcher.describeColumns(), namesById));
    }

    @Override
    public Optional<Description> describe(Planned file) {
        if (file.named()) {
            return Optional.empty();
        }
        FileAction action = file.action();
        String entry = StepJson.write(List.of(action.bytes(), file.changeData(), new TreeMap<>(action.partition())));
        return Optional.of(new Description(List.of(file.location()), entry, file.current()));
    }

    @Override
    public GroupedSearch<Planned> thoroughSearch(IdentitySearch search) {
        return new DeltaTableSearch(
                log, new DeltaSubjectMatcher(log.head(), subjectMatcher.leafColumns(), search), SearchScope.THOROUGH);
    }
}
