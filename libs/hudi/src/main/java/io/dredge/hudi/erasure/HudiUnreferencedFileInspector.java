package io.dredge.hudi.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.erasure.InspectionVerdict;
import io.dredge.core.erasure.SearchResultCollector;
import io.dredge.core.erasure.UnreferencedFile;
import io.dredge.hudi.client.HudiClient;
import io.dredge.hudi.client.HudiFiles;
import io.dredge.hudi.files.LogFiles;
import io.dredge.hudi.files.StagingFolder;
import io.dredge.hudi.state.HudiFileNames;
import io.dredge.hudi.state.HudiTableState;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredVersion;
import io.dredge.tables.erasure.UnreferencedFileSearch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hudi.common.table.log.block.HoodieCorruptBlock;

/** Judges what lies in a table's folder although no slice names it. */
record HudiUnreferencedFileInspector(HudiTableState table, HudiSubjectMatcher subjectMatcher) {
    InspectionVerdict inspect(UnreferencedFile unreferenced) {
        String path = unreferenced
                .origin()
                .substring(Math.min(
                        unreferenced.origin().length(), table.location().length() + 1));
        boolean own = path.startsWith(".hoodie/")
                && !path.startsWith(StagingFolder.FOLDER)
                && !path.startsWith(".hoodie/.temp/");
        // A consistent hashing index has a folder for each partition, which goes when its partition does.
        if (path.startsWith(".hoodie/.bucket_index/") && subjectMatcher.inPath(unreferenced.origin())) {
            return InspectionVerdict.HOLDS_SOMEONE;
        }
        // The search covers the live timeline and metadata table, of which no file may simply be destroyed.
        if (own && unreferenced.version() == null && unreferenced.kind() != UnreferencedFile.Kind.DISCARDED) {
            return InspectionVerdict.CLEAN;
        }
        if (subjectMatcher.inPath(unreferenced.origin())) {
            return InspectionVerdict.HOLDS_SOMEONE;
        }
        if (unreferenced.size() == 0 || HudiFiles.isChecksum(unreferenced.origin())) {
            return InspectionVerdict.CLEAN;
        }
        Storage storage = unreferenced.version() == null
                ? table.storage()
                : table.storage()
                        .at(new StoredVersion(
                                unreferenced.location(),
                                unreferenced.version(),
                                unreferenced.size(),
                                unreferenced.modified(),
                                false));
        return UnreferencedFileSearch.judge(
                storage,
                unreferenced.location(),
                () -> decode(storage, unreferenced, own, path),
                subjectMatcher::inExport);
    }

    private InspectionVerdict decode(Storage storage, UnreferencedFile unreferenced, boolean own, String path) {
        String location = unreferenced.location();
        if (own && path.startsWith(".hoodie/metadata/")) {
            AtomicBoolean found = new AtomicBoolean();
            HudiClient client = new HudiClient(storage);
            new IndexSearch(table, subjectMatcher)
                    .search(client.at(location), location, unreferenced.size(), trace -> found.set(true));
            return verdict(found.get());
        }
        if (own) {
            return verdict(TimelineScrub.covers(location)
                    && new TimelineScrub(table, subjectMatcher)
                            .masked(storage, location)
                            .isPresent());
        }
        if (HudiFileNames.isLog(Locations.name(unreferenced.origin()))) {
            HudiClient client = new HudiClient(storage);
            boolean damaged = LogFiles.blocks(client.at(location), location, unreferenced.size()).stream()
                    .anyMatch(HoodieCorruptBlock.class::isInstance);
            boolean holds = !new HudiFileSearch(table, subjectMatcher, new SearchResultCollector())
                    .ofLog(client.at(location), location, unreferenced.size())
                    .matches()
                    .isEmpty();
            return damaged && !holds ? InspectionVerdict.UNDECODABLE : verdict(holds);
        }
        if (!isParquet(storage, unreferenced)) {
            return UnreferencedFileSearch.asText(storage, location, subjectMatcher::inExport);
        }
        ParquetFile file = new RewriteEngine(storage).open(location, unreferenced.size());
        return verdict(new UnreferencedFileSearch(subjectMatcher.search(), HudiLeafColumns.of(table)).findsSomeone(file)
                || !new HudiFileSearch(table, subjectMatcher, new SearchResultCollector())
                        .ofBase(file)
                        .matches()
                        .isEmpty());
    }

    private static boolean isParquet(Storage storage, UnreferencedFile unreferenced) {
        byte[] start = new byte[(int) Math.min(4, unreferenced.size())];
        storage.read(unreferenced.location(), 0, start, 0, start.length);
        return new String(start, UTF_8).equals("PAR1");
    }

    private static InspectionVerdict verdict(boolean holds) {
        return holds ? InspectionVerdict.HOLDS_SOMEONE : InspectionVerdict.CLEAN;
    }
}
