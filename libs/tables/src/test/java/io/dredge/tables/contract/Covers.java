package io.dredge.tables.contract;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Names the facet of a table that a part of the contract tests. */
@Retention(RetentionPolicy.RUNTIME)
@interface Covers {
    Class<?> value();
}
