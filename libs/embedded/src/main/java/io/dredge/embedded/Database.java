package io.dredge.embedded;

import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** How to reach one PostgreSQL database. */
public record Database(String url, String user, String password) {
    /** Unpooled: each connection is a new one. */
    public DataSource dataSource() {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(url);
        source.setUser(user);
        source.setPassword(password);
        return source;
    }

    @Override
    public String toString() {
        return url;
    }
}
