package io.dredge.hudi.cleanup;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.cleanup.TableLayout;
import io.dredge.hudi.files.StagingFolder;
import io.dredge.hudi.state.HudiFileNames;
import io.dredge.tables.TablePaths;
import java.util.List;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;

/** A Hudi table keeps everything in its own folder. */
record HudiLayout(String location, List<String> partitionFields) implements TableLayout {
    @Override
    public List<TableFolder> folders() {
        return List.of(TableFolder.of(location));
    }

    /** Log files begin with a dot, but are the table's. So are the files that Dredge stages. */
    @Override
    public boolean isHidden(String relativePath) {
        return !relativePath.startsWith(StagingFolder.FOLDER + "/")
                && TablePaths.isHidden(
                        relativePath,
                        name -> HudiFileNames.isLog(name)
                                || name.equals(PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH)
                                || partitionFields.stream().anyMatch(field -> name.startsWith(field + "=")));
    }

    @Override
    public boolean isOwn(String file) {
        String path = TableFolder.of(location).relative(file);
        String name = Locations.name(path);
        return path.startsWith(".hoodie/")
                || name.startsWith(".hoodie_partition_metadata")
                || (!isHidden(path) && HudiFileNames.instant(name).isPresent());
    }

    @Override
    public boolean marksAnotherTable(String file) {
        return TablePaths.marker(file).isPresent()
                && !file.startsWith(location + "/.hoodie/")
                && !file.startsWith(location + "/_dredge");
    }
}
