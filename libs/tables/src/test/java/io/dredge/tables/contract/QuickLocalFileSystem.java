package io.dredge.tables.contract;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Hadoop's local file system, with its checksum files, but without a {@code chmod} process for each file. */
public final class QuickLocalFileSystem extends LocalFileSystem {
    public QuickLocalFileSystem() {
        super(new RawLocalFileSystem() {
            @Override
            public void setPermission(org.apache.hadoop.fs.Path path, FsPermission permission) {}
        });
    }

    public static Configuration configuration() {
        Configuration configuration = new Configuration(false);
        configuration.set("fs.file.impl", QuickLocalFileSystem.class.getName());
        configuration.setBoolean("fs.file.impl.disable.cache", true);
        configuration.set("fs.AbstractFileSystem.file.impl", "org.apache.hadoop.fs.local.LocalFs");
        return configuration;
    }
}
